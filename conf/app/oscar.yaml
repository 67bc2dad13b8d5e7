# Oscar, the Django shop, with its checkout and its dashboard, logged in as its administrator.
url: http://127.0.0.1:{port}/catalogue/
version: 4.2.1
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/oscar/requirements.txt
  test -f {bundled}/oscar/settings.py  # named here, so that a change to it installs anew
  OSCAR_DATA={cache}/data {cache}/env/bin/python {bundled}/oscar/prepare.py
sandbox: auto
start: |
  set -e
  cp -R {cache}/data {dir}/data
  OSCAR_DATA={dir}/data exec {cache}/env/bin/python {fork_server} waitress.serve \
    {bundled}/oscar/serve.py {port}
env:
  OSCAR_PASSWORD: ${oc.env:OSCAR_PASSWORD,demo-password}
login:
  script:
    - click: "#login_link"
    - submit: button[name=login_submit]
      fields:
        "#id_login-username": admin@example.com
        "#id_login-password": ${oc.env:OSCAR_PASSWORD,demo-password}
  check: "#logout_link"
exclude:
  # These change or end the account that the login uses.
  urls: [/accounts/change-password/, /accounts/profile/edit/, /accounts/profile/delete/]
coverage:
  - python: {source: [oscar], omit: ["*/migrations/*", oscar/test/*]}
  - javascript: {omit: ["*.min.js", "*-min.js", "*/bootstrap4/*", "*/mousewheel/*", "*/tinymce/*"]}
