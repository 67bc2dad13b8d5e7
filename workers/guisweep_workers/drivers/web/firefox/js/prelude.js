// Opens the function that Firefox runs in every document. `channel` takes a text to the driver.

// An error page gives the address that failed as its own, and would pass for a page of the app.
if (window.__guisweep || /^about:(?!blank|srcdoc)/.test(document.documentURI)) return;

const { stringify } = JSON;
const tell = (message) => channel(stringify(message));
const on = Function.prototype.call.bind(EventTarget.prototype.addEventListener);

/** Replaces a method with `around(original, receiver, args)`. */
function wrap(owner, name, around) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: around });
}

/** Calls back after the page's own listeners, unless one of them has handled the event. */
function onUnhandled(type, report) {
  const first = (event) => {
    if (!event.bubbles && event.target !== window) return;
    on(window, type, (last) => last === event && !event.defaultPrevented && report(event), { once: true });
  };
  on(window, type, first, true);
  // Each of these may start the document anew, which takes all listeners off its window.
  for (const name of ["open", "write", "writeln"]) {
    wrap(Document.prototype, name, (method, receiver, args) => {
      const result = Reflect.apply(method, receiver, args);
      on(window, type, first, true);
      return result;
    });
  }
}
