# TodoMVC, the to-do list, in its Backbone edition.
url: http://127.0.0.1:{port}/
version: 0.1.1
install: >-
  {python} -I {bundled}/fetch_npm.py todomvc@0.1.1
  fd6f05a878cddee9b987ee449d8defa447d087d6b6ffc1d816bbb2cd64a6705f examples/backbone {cache}
sandbox: auto
start: |
  exec {python} -I -S {fork_server} socketserver.TCPServer.__init__ \
    {bundled}/serve_static.py {port} {cache}
# The page requests a file that exists only on TodoMVC's web site.
ignore_faults: [learn.json]
coverage:
  - javascript: {omit: ["*bower_components/*"]}
