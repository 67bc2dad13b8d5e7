#!/bin/sh
# Sees that there is a Chromium and its driver. $1 is the Python that has guisweep.
set -eu
python=$1

find_browser() { "$python" -m guisweep_workers.drivers.web.programs chromium "$@"; }

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n "$@"; fi
}

# Ubuntu has no chromium-driver of its own, only a stand-in for a snap.
apt_has_chromium() {
    apt-cache show chromium 2>/dev/null | grep -q '^Package: chromium$'
}

# The headless shell only makes steps quicker, so a browser that is there already will do.
find_browser >/dev/null 2>&1 && exit 0

if command -v apt-get >/dev/null && as_root true 2>/dev/null; then
    echo "Installing Chromium with apt"
    if as_root apt-get update -qq && apt_has_chromium; then
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends chromium chromium-driver || true
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq -y --no-install-recommends chromium-headless-shell || true
    fi
    find_browser >/dev/null 2>&1 && exit 0
fi

echo "Fetching Chrome for Testing with Selenium Manager"
find_browser --download
