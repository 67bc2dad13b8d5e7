# Optuna Dashboard, the viewer of hyperparameter searches.
url: http://127.0.0.1:{port}/dashboard
held_out: true
version: 0.21.0
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/optuna_dashboard/requirements.txt
  {cache}/env/bin/python {bundled}/optuna_dashboard/seed.py {cache}/studies.db
sandbox: true
start: |
  set -e
  cp {cache}/studies.db {dir}
  exec {cache}/env/bin/python {fork_server} optuna_dashboard._cli.main \
    {cache}/env/bin/optuna-dashboard sqlite:///{dir}/studies.db --host 127.0.0.1 --port {port}
coverage:
  - python: {source: [optuna_dashboard], omit: ["*/preferential/samplers/*", "*/llm/*"]}
  - javascript
main_coverage: javascript  # Its server only hands the studies over.
properties:
  studies_show_their_attributes: {python: "{bundled}/optuna_dashboard/rules.py:studies_show_their_attributes"}
  renaming_keeps_attributes: {python: "{bundled}/optuna_dashboard/rules.py:renaming_keeps_attributes"}
  attributes_sort_as_numbers: {python: "{bundled}/optuna_dashboard/rules.py:attributes_sort_as_numbers"}
