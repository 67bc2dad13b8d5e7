# DokuWiki, the wiki in plain files, logged in as its administrator.
url: http://127.0.0.1:{port}/doku.php
version: 2022-07-31a
needs:
  programs: [php, apt-get]
  get: "On Debian 12: apt-get install php-cli php-pcov php-xml php-mbstring php-gd"
install: |
  set -e
  {python} -I {bundled}/fetch_debian.py {bundled}/dokuwiki/packages.txt {cache}/root
  sh {bundled}/dokuwiki/prepare.sh {cache}
sandbox: true
start: |
  set -e
  cp -R {cache}/conf {cache}/data {dir}
  php {bundled}/dokuwiki/users.php > {dir}/conf/users.auth.php
  DOKUWIKI_ROOT={cache}/root DOKUWIKI_HOME={dir} exec sh {bundled}/serve_php.sh {port} {cache}/site
env:
  DOKUWIKI_PASSWORD: ${oc.env:DOKUWIKI_PASSWORD,demo-password}
login:
  script:
    - click: li.action.login a
    - submit: "#dw__login button[type=submit]"
      fields:
        "#dw__login [name=u]": admin
        "#dw__login [name=p]": ${oc.env:DOKUWIKI_PASSWORD,demo-password}
  check: li.action.logout
exclude:
  # These change or end the account that the login uses.
  selectors: [li.action.profile, "[href*='edit%5D%5Badmin']", "[name='delete[admin]']"]
coverage:
  - php: {source: ["{cache}/site"], omit: ["*/lang/*", "bin/*"]}
