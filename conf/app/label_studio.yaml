# Label Studio, the single-page tool for labelling data, logged in as its organisation's owner.
url: http://127.0.0.1:{port}/projects/
version: 1.23.2
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/label_studio/requirements.txt
  test -f {bundled}/label_studio/configure.py  # named here, so that a change to it installs anew
  BASE_DATA_DIR={cache}/data sh {bundled}/offline.sh {cache}/env/bin/python {bundled}/label_studio/prepare.py
  rm {cache}/data/.env  # Each copy makes a secret key of its own.
  chmod -R a+rX {cache}/data
sandbox: true
start: |
  set -e
  cp -R {cache}/data {dir}/data
  cd {dir}  # It looks for files to serve in its working folder.
  BASE_DATA_DIR={dir}/data exec {cache}/env/bin/python {bundled}/label_studio/serve.py {port}
env:
  LABEL_STUDIO_PASSWORD: ${oc.env:LABEL_STUDIO_PASSWORD,demo-password}
login:
  script:
    - submit: button[type=submit]
      fields:
        "#email": admin@example.com
        "#password": ${oc.env:LABEL_STUDIO_PASSWORD,demo-password}
  check: .app-wrapper
coverage:
  - python: {source: [label_studio], omit: ["*/migrations/*", "*/tests/*", "*/management/*"]}
