# SVG-Edit, the drawing editor, built of web components.
url: http://127.0.0.1:{port}/?storagePrompt=false
version: 7.4.1
install: >-
  {python} -I {bundled}/fetch_npm.py svgedit@7.4.1
  9b1b9ebdd0d41eacc89bb185a2c6423accaf2905d3a07e03f3a248193719f101 dist/editor {cache}
sandbox: auto
start: |
  exec {python} -I -S {fork_server} socketserver.TCPServer.__init__ \
    {bundled}/serve_static.py {port} {cache}
coverage:
  - javascript: {omit: ["*/node_modules/*", "*/_virtual/*"]}
