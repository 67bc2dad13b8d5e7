# TiddlyWiki, the notebook in one HTML file: its empty edition.
url: http://127.0.0.1:{port}/
version: 5.4.1
install: |
  set -e
  {python} -I {bundled}/fetch_npm.py tiddlywiki@5.4.1 \
    8d7f05b5376c4336feff181be45271b31bea95ba4bbb3b696aa69558e8477722 . {cache}/package
  node {cache}/package/tiddlywiki.js {cache}/package/editions/empty --output {cache}/site --build index
sandbox: auto
start: |
  exec {python} -I -S {fork_server} socketserver.TCPServer.__init__ \
    {bundled}/serve_static.py {port} {cache}/site
coverage:
  - javascript
