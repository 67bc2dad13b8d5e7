#!/bin/sh
# Runs a command without a network, where bubblewrap works: offline.sh COMMAND...
# `install` has no sandbox, and an app may call its makers while its sample data is made.
if bwrap --dev-bind / / --unshare-net true 2>/dev/null; then
    exec bwrap --dev-bind / / --unshare-net --die-with-parent "$@"
fi
exec "$@"
