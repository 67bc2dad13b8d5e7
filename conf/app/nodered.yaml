# Node-RED, the flow editor, logged in as its administrator.
url: http://127.0.0.1:{port}/
version: 4.1.18
needs: {programs: [node, npm], get: Install Node.js 18.5 or later.}
install: |
  set -e
  cp {bundled}/nodered/package.json {bundled}/nodered/package-lock.json {cache}
  npm ci --prefix {cache} --ignore-scripts --no-audit --no-fund --loglevel=error
sandbox: true
start: |
  set -e
  cp {bundled}/nodered/flows.json {bundled}/nodered/settings.js {dir}
  exec node {cache}/node_modules/node-red/red.js --userDir {dir} --port {port}
env:
  NODERED_PASSWORD: ${oc.env:NODERED_PASSWORD,demo-password}
login:
  script:
    - submit: "#node-dialog-login-submit"
      fields:
        "#node-dialog-login-username": admin
        "#node-dialog-login-password": ${oc.env:NODERED_PASSWORD,demo-password}
  check: "#red-ui-header-button-deploy"
coverage:
  - node: {source: ["{cache}/node_modules/@node-red"], omit: ["editor-client/*"]}
  - javascript: {omit: ["*/vendor/*"]}
main_coverage: javascript  # Its server runs little until a flow is deployed.
