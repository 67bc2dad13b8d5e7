# The PPO paper's page: three buttons, three states, one address.
url: http://127.0.0.1:{port}/
start: "{python} -I -S {bundled}/serve_static.py {port} {bundled}/tabs"
version: "1"
coverage: [javascript]
