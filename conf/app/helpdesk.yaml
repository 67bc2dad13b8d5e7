# django-helpdesk, the ticket tracker, logged in as its administrator. Later versions have other
# pages, on which the scripts of the old version's bugs do not run.
url: http://127.0.0.1:{port}/dashboard/
held_out: true
version: 2.1.1
install: |
  set -e
  {python} -m uv venv --no-project --python {python} {cache}/env
  {python} -m uv pip install --compile-bytecode --python {cache}/env -r {bundled}/helpdesk/requirements.txt
  test -f {bundled}/helpdesk/settings.py  # named here, so that a change to it installs anew
  mkdir {cache}/data
  HELPDESK_DATA={cache}/data {cache}/env/bin/python {bundled}/helpdesk/serve.py
sandbox: true
start: |
  set -e
  cp -R {cache}/data {dir}/data
  HELPDESK_DATA={dir}/data exec {cache}/env/bin/python {fork_server} waitress.serve \
    {bundled}/helpdesk/serve.py {port}
env:
  HELPDESK_PASSWORD: ${oc.env:HELPDESK_PASSWORD,demo-password}
login:
  script:
    - submit: input[type=submit]
      fields:
        "#username": admin
        "#password": ${oc.env:HELPDESK_PASSWORD,demo-password}
  check: a[href="/tickets/"]
exclude:
  # These change or end the account that the login uses.
  urls: [/password_change/*, /admin/password_change/*, /admin/auth/*]
# Two pages load this plug-in from a CDN, which cannot be reached.
ignore_faults: [sortable is not a function]
coverage:
  - python: {source: [helpdesk], omit: ["*/migrations/*", "*/tests/*", "*/management/*"]}
properties:
  title_is_saved:
    after: 'button:text("Update This Ticket")'
    python: "{bundled}/helpdesk/rules.py:title_is_saved"
  reverse_order_is_kept:
    after: input[value="Apply Filters"]
    python: "{bundled}/helpdesk/rules.py:reverse_order_is_kept"
  dates_narrow_the_list:
    after: input[value="Apply Filters"]
    python: "{bundled}/helpdesk/rules.py:dates_narrow_the_list"
  follow_up_titles_are_text:
    page: /tickets/*
    no_element: .list-group-item h5 > :is(b, i, em, strong, u, img, svg)
