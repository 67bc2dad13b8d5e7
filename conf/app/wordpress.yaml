# WordPress, the blog and CMS, on MariaDB and logged in as its administrator.
url: http://127.0.0.1:{port}/wp-admin/
version: 6.1.17
needs:
  programs: [php, mariadb-install-db, apt-get]
  get: "On Debian 12: apt-get install php-cli php-pcov php-xml php-mbstring php-gd php-mysql mariadb-server-core"
install: |
  set -e
  {python} -I {bundled}/fetch_debian.py {bundled}/wordpress/packages.txt {cache}/root
  sh {bundled}/offline.sh sh {bundled}/wordpress/prepare.sh {cache} {bundled}/wordpress/config.php \
    {bundled}/wordpress/offline.php {bundled}/wordpress/database.sh {bundled}/wordpress/seed.php
sandbox: true
start: |
  set -e
  cp -R {cache}/data {dir}/data
  exec sh {bundled}/wordpress/serve.sh {port} {dir}/data
env:
  WORDPRESS_PASSWORD: ${oc.env:WORDPRESS_PASSWORD,demo-password}
login:
  script:
    - submit: "#wp-submit"
      fields:
        "#user_login": admin
        "#user_pass": ${oc.env:WORDPRESS_PASSWORD,demo-password}
  check: "#wp-admin-bar-my-account"
exclude:
  # This changes the account that the login uses.
  urls: [/wp-admin/profile.php]
coverage:
  - php: {source: ["{cache}/site"], omit: [wp-config*.php, wp-content/mu-plugins/*]}
