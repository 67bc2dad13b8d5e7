#!/bin/sh
# Lays Debian's DokuWiki out as its makers do, with sample pages: prepare.sh FOLDER
set -e
cd "$1"
rm root/usr/share/dokuwiki/.htaccess root/etc/dokuwiki/acl.auth.php root/etc/dokuwiki/users.auth.php
cp -RL root/usr/share/dokuwiki site
cp -RL root/etc/dokuwiki conf
cp -RL root/var/lib/dokuwiki/data data
rm site/install.php
# Debian names the libraries by their places on the machine.
grep -rl "'/usr/share/" site --include='*.php' | xargs sed -i "s|'/usr/share/|getenv('DOKUWIKI_ROOT') . '/usr/share/|g"
sed -i "s|getenv('DOKUWIKI_ROOT') . '/usr|__DIR__ . '/../../../root/usr|" site/vendor/composer/autoload_static.php
cat > site/inc/preload.php <<'PHP'
<?php
if (!defined('DOKU_CONF')) define('DOKU_CONF', getenv('DOKUWIKI_HOME') . '/conf/');
set_include_path(getenv('DOKUWIKI_ROOT') . '/usr/share/php');
PHP
cat > conf/local.protected.php <<'PHP'
<?php
$conf['savedir'] = getenv('DOKUWIKI_HOME') . '/data';
$conf['useacl'] = 1;
$conf['authtype'] = 'authplain';
$conf['superuser'] = '@admin';
$conf['dnslookups'] = 0;
$conf['updatecheck'] = 0;
PHP
printf '<?php\n$conf["title"] = "Team notes";\n$conf["subscribers"] = 1;\n' > conf/local.php
printf '*\t@ALL\t1\n*\t@user\t8\n' > conf/acl.auth.php
mkdir data/pages/projects
cat > data/pages/start.txt <<'WIKI'
====== Team notes ======
  * [[projects:garden]]
  * [[projects:library]], which nobody has written yet
  * [[wiki:syntax]] and the [[playground:playground]]
WIKI
cat > data/pages/projects/garden.txt <<'WIKI'
====== Garden ======
===== Beds =====
^ bed ^ crop ^
| north | beans |
| south | **tomatoes** |
===== To do =====
  - Mend the gate((It sticks in the rain.))
  - Tell the [[:start|team]]
{{wiki:dokuwiki-128.png}}
WIKI
chmod -R a+rX .
