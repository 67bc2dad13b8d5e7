# Datasette, the browser of SQLite databases, logged in.
url: http://127.0.0.1:{port}/
version: 0.65.7
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/datasette/requirements.txt
sandbox: true
start: |
  exec {cache}/env/bin/python {fork_server} sqlite3.connect \
    {bundled}/datasette/serve.py {port} {dir}
env:
  DATASETTE_PASSWORD: ${oc.env:DATASETTE_PASSWORD,demo-password}
login:
  script:
    - goto: /-/login
    - submit: "input[type=submit]"
      fields:
        "[name=username]": admin
        "[name=password]": ${oc.env:DATASETTE_PASSWORD,demo-password}
  check: .actor
coverage:
  - python: {source: [datasette], omit: [datasette/publish/*]}
