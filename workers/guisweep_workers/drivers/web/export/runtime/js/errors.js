// Logs each error in one format, so that a test's pattern matches it in every framework.
// This part also runs in workers.

const logError = console.error.bind(console);
const errorText = (value) => (value instanceof Error ? `${value.name}: ${value.message}` : value?.constructor === Object ? "Object" : String(value));
addEventListener("error", (event) => logError(errorText(event.error ?? event.message)));
addEventListener("unhandledrejection", (event) => logError(errorText(event.reason)));
console.error = (...values) => logError(values.map(errorText).join(" "));

/** Logs a response whose body reports a server error, as GraphQL and JSON-RPC do with status 200. */
function logErrorInBody(method, url, body) {
  const codes = String(body).match(/INTERNAL\w*|internal-error|-32603|(?<=(?:status|[cC]ode)" *: *"?)5\d\d/g);
  if (codes) logError(`body ${method.toUpperCase()} ${new URL(url).pathname} ${codes.join(" ")}`);
}

function watchResponseBodies() {
  const { fetch } = window, { open } = XMLHttpRequest.prototype;
  window.fetch = async (resource, options) => {
    const response = await fetch(resource, options);
    response.clone().text().then((body) => logErrorInBody(options?.method ?? resource.method ?? "GET", response.url, body), () => {});
    return response;
  };
  XMLHttpRequest.prototype.open = function (method, ...rest) {
    this.addEventListener("load", () => logErrorInBody(method, this.responseURL, this.responseType === "json" ? JSON.stringify(this.response) : this.response));
    return open.call(this, method, ...rest);
  };
}

function watchSockets() {
  window.WebSocket = new Proxy(WebSocket, {
    construct(...given) {
      const socket = Reflect.construct(...given), log = (what) => logError(`socket ${new URL(socket.url).pathname} ${what}`);
      socket.addEventListener("close", ({ code }) => code === INTERNAL_ERROR && log(`closed with ${code}`));
      socket.addEventListener("message", ({ data }) => typeof data === "string" && (EXCEPTION_SIGN.test(data) || ERROR_SIGN.test(data)) && log(data.slice(0, 300)));
      return socket;
    },
  });
}
