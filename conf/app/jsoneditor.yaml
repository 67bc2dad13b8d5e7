# JSON Editor, on the page of its package that offers all six modes.
url: http://127.0.0.1:{port}/examples/03_switch_mode.html
held_out: true
version: 10.4.3
needs: {programs: [npm], get: Install Node.js.}
install: >-
  {python} -I {bundled}/fetch_npm.py jsoneditor@10.4.3
  a38592b7780e1f7e57681742cd12ff34bd00215f209fc81fe8aeb4c7c55d3a36 . {cache}
sandbox: true
start: |
  exec {python} -I -S {fork_server} socketserver.TCPServer.__init__ \
    {bundled}/serve_static.py {port} {cache}
coverage:
  - javascript
properties:
  parse_errors_are_plain_text: {python: "{bundled}/jsoneditor/rules.py:parse_errors_are_plain_text"}
  padded_codes_stay_text: {python: "{bundled}/jsoneditor/rules.py:padded_codes_stay_text"}
  prefixed_codes_stay_text: {python: "{bundled}/jsoneditor/rules.py:prefixed_codes_stay_text"}
