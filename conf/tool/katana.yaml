# ProjectDiscovery's katana, in a browser, where it fills in no forms. It takes no random seed.
_target_: guisweep_workers.tools.outside.OutsideTool
kinds: [web]
version: 1.2.2
install: |
  set -e
  {python} -I {bundled}/fetch_go.py github.com/projectdiscovery/katana@v1.2.2 \
    h1:f+FJciezE47cPYn0P6FMCLei1I1VrntIqqxhxJodWo4= {cache}/source
  go build -C {cache}/source -trimpath -o {cache}/katana ./cmd/katana
  rm -r {cache}/source
# It writes its settings into the home folder. Without -duc it would check for updates online.
command: >-
  HOME={dir} exec {cache}/katana -u {url} -headless -chrome-ws-url {websocket} -no-incognito
  -duc -depth 50 -strategy breadth-first -concurrency 3 -no-color
ready: Started headless crawling
needs: {programs: [go]}
get: Install Go 1.24 or later.
