#!/bin/sh
# Serves a folder on loopback with PHP's own server: serve_php.sh PORT FOLDER
# Several workers, as a page may wait for a request of its own. No mail program is run.
PHP_CLI_SERVER_WORKERS=3 exec php -q -S "127.0.0.1:$1" -t "$2" \
    -d log_errors=1 -d error_log=/dev/stderr -d display_errors=0 -d sendmail_path=true \
    -d opcache.enable_cli=1 -d opcache.validate_timestamps=1 -d opcache.revalidate_freq=0 \
    -d session.save_path="${TMPDIR:-/tmp}"
