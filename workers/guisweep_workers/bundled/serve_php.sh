#!/bin/sh
# Serves a folder on loopback with PHP's own server: serve_php.sh PORT FOLDER
# It takes one request at a time, as two at once would fail on a locked SQLite. No mail is sent.
exec php -q -S "127.0.0.1:$1" -t "$2" \
    -d log_errors=1 -d error_log=/dev/stderr -d display_errors=0 -d sendmail_path=true \
    -d opcache.enable_cli=1 -d opcache.revalidate_freq=0 \
    -d session.save_path="${TMPDIR:-/tmp}"
