// Announces requests and navigations at once. Firefox's own events for them come from another
// process, and may come after the page has been read.

const prefix = Math.random().toString(36);
const unfinished = new Set();
let count = 0;

/** Returns the function that ends the request. */
function begin(method, address, body) {
  const id = `${prefix}-${count++}`;
  const url = URL.parse(address, document.baseURI)?.href ?? "";
  tell({ type: "request", id, method, url, body: typeof body === "string" ? body.slice(0, 500) : "" });
  const end = () => unfinished.delete(end) && tell({ type: "requestEnd", id });
  unfinished.add(end);
  return end;
}
on(window, "pagehide", () => unfinished.forEach((end) => end()));

wrap(window, "fetch", (fetch, receiver, args) => {
  const [resource, options] = args;
  const answer = Reflect.apply(fetch, receiver, args);
  return answer.finally(begin(String(options?.method ?? resource?.method ?? "GET"), resource?.url ?? resource, options?.body));
});

const opened = new WeakMap();
wrap(XMLHttpRequest.prototype, "open", (open, request, args) => {
  Reflect.apply(open, request, args);
  opened.get(request)?.end?.(); // opening again drops the earlier request, with no event
  opened.set(request, { method: String(args[0]), url: args[1] });
});
wrap(XMLHttpRequest.prototype, "send", (send, request, args) => {
  Reflect.apply(send, request, args);
  const details = opened.get(request);
  if (!details || request.readyState === XMLHttpRequest.DONE) return;
  details.end = begin(details.method, details.url, args[0]);
  on(request, "loadend", details.end, { once: true });
});

function announce(address) {
  const url = URL.parse(address, document.baseURI)?.href ?? "";
  if (/^https?:/.test(url)) tell({ type: "navigation", url });
}

// BiDi reports no event for a socket that fails to connect.
window.WebSocket = new Proxy(WebSocket, {
  construct(type, args, target) {
    const socket = Reflect.construct(type, args, target);
    tell({ type: "socket", url: socket.url });
    return socket;
  },
});

if (window === top) {
  on(window, "popstate", () => tell({ type: "sameDocument" }));
  if (window.navigation) on(navigation, "navigate", ({ destination, downloadRequest }) => {
    if (!destination.sameDocument && downloadRequest === null) announce(destination.url);
  });
}

// A new tab is reported only once it is ready.
const opensTab = (target) => Boolean(target) && !/^_(self|parent|top)$/i.test(target) && !document.getElementsByName(target).length;
wrap(window, "open", (open, receiver, args) => {
  if (args[0] && opensTab(args[1] || "_blank")) announce(args[0]);
  return Reflect.apply(open, receiver, args);
});
onUnhandled("click", (event) => {
  const link = event.composedPath().find((node) => node.matches?.("a[href], area[href]"));
  if (link && event.button === 0 && opensTab(link.getAttribute("target"))) announce(link.getAttribute("href"));
});
onUnhandled("submit", ({ target: form }) => {
  if (opensTab(form.getAttribute("target"))) announce(form.getAttribute("action") ?? "");
});
