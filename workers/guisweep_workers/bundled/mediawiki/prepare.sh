#!/bin/sh
# Makes MediaWiki's database, with sample pages: prepare.sh FOLDER SETTINGS
set -e
cd "$1"
mv root/usr/share/mediawiki site
rm -r site/LocalSettings.php site/config site/images site/extensions site/extensions-core site/mw-config
rm -r site/skins/MinervaNeue site/skins/MonoBook site/skins/Timeless
mkdir site/extensions data messages
rm -r root
export MEDIAWIKI_DATA="$PWD/data"
maintain() { script=$1; shift; php -d pcov.enabled=0 "site/maintenance/$script.php" "$@"; }

maintain install --dbtype sqlite --dbname wiki --dbpath "$PWD/data" --confpath "$PWD/messages" \
    --pass "$(php -r 'echo bin2hex(random_bytes(16));')" "Team notes" Admin
rm messages/LocalSettings.php
cp "$2" site/LocalSettings.php
maintain rebuildLocalisationCache --lang en --force
maintain createAndPromote Editor "$(php -r 'echo bin2hex(random_bytes(16));')"

maintain edit --user Admin "Template:Note" <<'WIKI'
<div class="note">'''Note:''' {{{1}}}</div>
WIKI
maintain edit --user Editor Garden <<'WIKI'
The garden has two beds.
WIKI
maintain edit --user Admin --summary "Add the beds" Garden <<'WIKI'
== Beds ==
{| class="wikitable sortable"
! bed !! crop
|-
| north || beans
|-
| south || tomatoes
|}
== To do ==
# Mend the gate
{{Note|It sticks in the rain.}}
[[Category:Projects]]
WIKI
maintain edit --user Editor Talk:Garden <<'WIKI'
== Watering ==
Who waters in August? ~~~~
WIKI
maintain edit --user Admin "Main Page" <<'WIKI'
* [[Garden]]
* [[Library]], which nobody has written yet
* All [[:Category:Projects|projects]]
WIKI
maintain runJobs --quiet
chmod -R a+rX .
