# Wagtail, the Django CMS: the admin of its stock project, logged in as its administrator.
url: http://127.0.0.1:{port}/admin/
version: 8.0.1
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/wagtail/requirements.txt
  test -f {bundled}/wagtail/settings.py  # named here, so that a change to it installs anew
  mkdir {cache}/project {cache}/data
  {cache}/env/bin/wagtail start stock {cache}/project
  WAGTAIL_DATA={cache}/data {cache}/env/bin/python {bundled}/wagtail/serve.py {cache}/project
sandbox: auto
start: |
  set -e
  cp -R {cache}/data {dir}/data
  WAGTAIL_DATA={dir}/data exec {cache}/env/bin/python {fork_server} waitress.serve \
    {bundled}/wagtail/serve.py {cache}/project {port}
env:
  WAGTAIL_PASSWORD: ${oc.env:WAGTAIL_PASSWORD,demo-password}
login:
  script:
    - submit: button[type=submit]
      fields:
        "#id_username": admin
        "#id_password": ${oc.env:WAGTAIL_PASSWORD,demo-password}
  check: "#wagtail-sidebar"
exclude:
  # These change or end the account that the login uses.
  urls: [/admin/account/, /admin/users/edit/1/, /django-admin/*]
coverage:
  - python: {source: [wagtail], omit: ["*/migrations/*", "*/tests/*", wagtail/test/*, wagtail/project_template/*]}
