# A user's app, whose script and page are on no worker until guisweep sends them.
url: http://127.0.0.1:{port}/
start: ./serve.sh {port}
