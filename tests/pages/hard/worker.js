function fail() {
  throw new Error("reached");
}

const orders = { throw: fail, reject: async () => fail(), nest: () => new Worker("worker.js").postMessage("throw") };
onmessage = ({ data }) => orders[data]();
self.onconnect = ({ ports: [port] }) => (port.onmessage = onmessage);
