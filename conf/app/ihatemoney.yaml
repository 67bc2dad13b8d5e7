# I Hate Money, the shared budget manager, in its demonstration project.
url: http://127.0.0.1:{port}/demo
version: 7.2.1
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/ihatemoney/requirements.txt
  {cache}/env/bin/python {bundled}/ihatemoney/serve.py {cache}
sandbox: auto
start: |
  set -e
  cp {cache}/ihatemoney.db {dir}
  exec {cache}/env/bin/python {fork_server} ihatemoney.run.create_app \
    {bundled}/ihatemoney/serve.py {dir} {port}
coverage:
  - python: {source: [ihatemoney], omit: [ihatemoney/migrations/*, ihatemoney/tests/*]}
  - javascript: {omit: ["*.min.js", "*/tagsinput.js"]}
