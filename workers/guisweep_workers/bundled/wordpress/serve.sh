#!/bin/sh
# Serves a copy of the prepared data on loopback: serve.sh PORT DATA
set -e
here=$(dirname "$0")
export WORDPRESS_PORT="$1" WORDPRESS_DATA="$2"
# WordPress takes an MD5 hash, and replaces it at the first login.
php -n -r 'printf("UPDATE wordpress.wp_users SET user_pass = \"%s\" WHERE ID = 1;\n",
    md5(addslashes(trim(getenv("WORDPRESS_PASSWORD")))));' >"$2/init.sql"
. "$here/database.sh"
# Several workers, as some pages send a request to the site itself.
PHP_CLI_SERVER_WORKERS=3 exec sh "$here/../serve_php.sh" "$1" "$2/site"
