# Starts MariaDB on a socket in $WORDPRESS_DATA, and waits for it. The other scripts source this.
# Without InnoDB and accounts it starts in a fraction of a second.
PATH="$PATH:/usr/sbin" mariadbd --no-defaults --user="$(id -un)" --skip-networking \
    --datadir="$WORDPRESS_DATA/db" --socket="$WORDPRESS_DATA/db.sock" \
    --init-file="$WORDPRESS_DATA/init.sql" --skip-grant-tables --skip-innodb \
    --default-storage-engine=MyISAM --aria-pagecache-buffer-size=8M --key-buffer-size=8M \
    >"$WORDPRESS_DATA/db.log" 2>&1 &
database=$!
until [ -S "$WORDPRESS_DATA/db.sock" ]; do
    kill -0 "$database" 2>/dev/null || { cat "$WORDPRESS_DATA/db.log"; exit 1; }
    sleep 0.01
done
