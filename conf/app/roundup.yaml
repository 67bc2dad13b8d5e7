# Roundup, the issue tracker, logged in as its administrator.
url: http://127.0.0.1:{port}/
version: 2.6.0
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/roundup/requirements.txt
  {cache}/env/bin/python {bundled}/roundup/prepare.py {cache}/tracker
sandbox: auto
start: |
  set -e
  cp -R {cache}/tracker {dir}/tracker
  exec {cache}/env/bin/python {fork_server} waitress.serve \
    {bundled}/roundup/serve.py {port} {dir}/tracker
env:
  ROUNDUP_PASSWORD: ${oc.env:ROUNDUP_PASSWORD,demo-password}
login:
  script:
    - submit: input[type=submit][value=Login]
      fields:
        input[name=__login_name]: admin
        input[name=__login_password]: ${oc.env:ROUNDUP_PASSWORD,demo-password}
  check: a:text("Logout")
exclude:
  # The administrator and the anonymous user: a change to either can end all logins.
  urls: [/user1, /user2]
coverage:
  - python: {source: [roundup], omit: [roundup/test/*]}
