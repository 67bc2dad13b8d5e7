#!/bin/sh
# Lays Debian's WordPress out as its makers do, and makes its database:
# prepare.sh FOLDER CONFIG PLUGIN DATABASE_SCRIPT SEED
set -e
cd "$1"
rm root/usr/share/wordpress/.htaccess root/usr/share/wordpress/wp-includes/certificates/*.crt
cp -RL root/usr/share/wordpress site
rm -r root
mkdir -p site/wp-content/mu-plugins data/db data/site/wp-content/uploads
cp "$2" site/wp-config.php
cp "$3" site/wp-content/mu-plugins/offline.php
# Each copy of the app has its own uploads, and links to the code.
for path in site/* site/wp-content/*; do
    [ -e "data/$path" ] || ln -s "$PWD/$path" "data/$path"
done

export WORDPRESS_DATA="$PWD/data" WORDPRESS_PORT=80
echo "CREATE DATABASE wordpress;" >data/init.sql
. "$4"
php -d pcov.enabled=0 -d sendmail_path=true "$5" "$PWD/site"
kill "$database"
wait
rm data/init.sql data/db.log
chmod -R a+rX .
