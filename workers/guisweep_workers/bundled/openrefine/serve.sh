#!/bin/sh
# Serves OpenRefine on loopback: serve.sh PORT HOME DATA
# From Java 16 on, its scripts cannot read their own files unless these packages are opened.
exec java --add-opens java.base/sun.net.www.protocol.file=ALL-UNNAMED \
    --add-opens java.base/sun.net.www=ALL-UNNAMED --add-opens java.base/java.util=ALL-UNNAMED \
    -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx768m -cp "$2/server/target/lib/*" \
    -Drefine.port="$1" -Drefine.interface=127.0.0.1 -Drefine.host=127.0.0.1 \
    -Drefine.webapp="$2/webapp" -Drefine.data_dir="$3" -Drefine.verbosity=warn \
    -Drefine.headless=true -Drefine.autoreload=false -Dbutterfly.autoreload=false \
    -Djava.awt.headless=true com.google.refine.Refine
