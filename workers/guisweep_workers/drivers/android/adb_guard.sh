#!/bin/sh
# Stands for adb in an outside tool's PATH. It shows the tool no other device, and keeps it from
# ending the server that other actors use.
case "$1" in
devices) printf 'List of devices attached\n%s\tdevice\n\n' "$ANDROID_SERIAL" ;;
kill-server) ;;
*) exec "$GUISWEEP_ADB" "$@" ;;
esac
