// Reports the body of a response that has a good status but may hold a server error.

const LONGEST_REPLY = 300; // ms; from a socket or a worker, which may never send one
const MAX_BODY = 1_000_000;

function checkBody(status, method, url, body) {
  const isSuspect = typeof body === "string" && body.length <= MAX_BODY && exec(/^\s*[[{]/, body) && exec(ERROR_SIGN, body);
  if (isSuspect) tell("body", status, method, url, body);
}

function mayHoldError(status, method, type) {
  return status > 0 && status < 500 && !exec(/stream|image|video|audio/, type) && (method === "POST" || exec(/json/, type));
}

{
  const upperCase = uncurry(String.prototype.toUpperCase);
  const { clone, text } = Response.prototype;
  const [statusOf, urlOf, headersOf] = ["status", "url", "headers"].map((name) => getterOf(Response.prototype, name));
  const header = uncurry(Headers.prototype.get);

  wrap(scope, "fetch", (fetch, receiver, args) => then(apply(fetch, receiver, args), (response) => {
    const method = upperCase(`${args[1]?.method ?? args[0]?.method ?? "GET"}`);
    const status = statusOf(response), headers = headersOf(response);
    if (mayHoldError(status, method, header(headers, "content-type") ?? "") && !(header(headers, "content-length") > MAX_BODY)) {
      const end = hold(LONGEST_REPLY);
      then(apply(text, apply(clone, response, []), []), (body) => (checkBody(status, method, urlOf(response), body), end()), end);
    }
    return response;
  }));

  if (scope.XMLHttpRequest) {
    const { prototype } = XMLHttpRequest;
    const [statusOf, urlOf, bodyOf, typeOf] = ["status", "responseURL", "response", "responseType"].map((name) => getterOf(prototype, name));
    const header = uncurry(prototype.getResponseHeader);
    const methods = new WeakMap();
    function check() {
      const status = statusOf(this), method = recall(methods, this);
      if (!mayHoldError(status, method, header(this, "content-type") ?? "")) return;
      try {
        checkBody(status, method, urlOf(this), typeOf(this) === "json" ? stringify(bodyOf(this)) : bodyOf(this));
      } catch {
        // The page has the parsed body, and may have made it circular.
      }
    }
    tap(prototype, "open", (request, method) => {
      remember(methods, request, upperCase(`${method}`));
      listen(request, "load", check);
    });
  }
}
