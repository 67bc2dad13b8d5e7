# sqlite-web, the editor of SQLite databases, logged in.
url: http://127.0.0.1:{port}/
held_out: true
version: 0.8.2
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/sqlite_web/requirements.txt
sandbox: true
start: |
  exec {cache}/env/bin/python {fork_server} sqlite_web.sqlite_web.main \
    {bundled}/sqlite_web/serve.py {port} {dir}
env:
  SQLITE_WEB_PASSWORD: ${oc.env:SQLITE_WEB_PASSWORD,demo-password}
login:
  script:
    - submit: 'button:text("Login")'
      fields:
        "#id_password": ${oc.env:SQLITE_WEB_PASSWORD,demo-password}
  check: "#table-search"
coverage:
  - python: {source: [sqlite_web], omit: [sqlite_web/tests.py, "*/tests/*"]}
properties:
  integers_are_numbers:
    python: "{bundled}/sqlite_web/rules.py:integers_are_numbers"
  sorting_keeps_the_query_whole:
    after: th a
    no_text: incomplete input
