# django-wiki, with its plug-ins, logged in as its administrator.
url: http://127.0.0.1:{port}/
held_out: true
version: 0.13.0
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/django_wiki/requirements.txt
  test -f {bundled}/django_wiki/settings.py  # named here, so that a change to it installs anew
  mkdir {cache}/data
  DJANGO_WIKI_DATA={cache}/data {cache}/env/bin/python {bundled}/django_wiki/serve.py
sandbox: true
start: |
  set -e
  cp -R {cache}/data {dir}/data
  DJANGO_WIKI_DATA={dir}/data exec {cache}/env/bin/python {fork_server} waitress.serve \
    {bundled}/django_wiki/serve.py {port}
env:
  DJANGO_WIKI_PASSWORD: ${oc.env:DJANGO_WIKI_PASSWORD,demo-password}
login:
  script:
    - goto: /_accounts/login/
    - submit: "[name=save_changes]"
      fields:
        "#id_username": admin
        "#id_password": ${oc.env:DJANGO_WIKI_PASSWORD,demo-password}
  check: .notification-cnt
exclude:
  # This changes the account that the login uses.
  urls: [/_accounts/settings/]
coverage:
  - python: {source: [wiki], omit: ["*/migrations/*"]}
properties:
  merge_has_a_preview:
    after: button[name=preview][onclick*=mergeModal]
    python: "{bundled}/django_wiki/rules.py:merge_has_a_preview"
  descriptions_are_text:
    page: "*/_plugin/attachments/history/*"
    no_element: td > :is(b, i, strong, u, img, svg)
