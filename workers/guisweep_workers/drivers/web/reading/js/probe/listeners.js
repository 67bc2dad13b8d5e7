// Records the page's listeners, and lists them for the page script, which cannot see them.

const MAX_SOURCE = 5000;
const { listeners } = shared; // by target and type. Under `watched`, whether it is observed.
const selectIn = { document: uncurry(Document.prototype.querySelectorAll), shadow: uncurry(DocumentFragment.prototype.querySelectorAll) };
const countOf = getterOf(NodeList.prototype, "length");

function recordOf(target) {
  followDocument();
  if (!recall(listeners, target)) remember(listeners, target, table());
  return recall(listeners, target);
}

function placeIn(list, listener) {
  for (let i = 0; i < list.length; i++) if (list[i] === listener) return i;
  return -1;
}

function noteListener(target, type, listener) {
  if (type === "transitionend" || type === "animationend") shared.hearsAnimations = true;
  if (!listener || typeof type !== "string" || !EVENT_BITS[type] || typeof target !== "object") return;
  const list = (recordOf(target)[type] ??= []);
  if (placeIn(list, listener) < 0) list[list.length] = listener;
}

function dropListener(target, type, listener) {
  const list = typeof type === "string" && EVENT_BITS[type] && recall(listeners, target)?.[type];
  const place = list ? placeIn(list, listener) : -1;
  if (place < 0) return;
  list[place] = list[list.length - 1];
  list.length--;
}

/** Also notes what is assigned to `onclick` and its like, which is quicker than asking each element. */
function tapHandler(owner, type) {
  const assign = getOwnPropertyDescriptor(owner, `on${type}`)?.set;
  if (!assign) return;
  let assigned;
  defineProperty(owner, `on${type}`, {
    set(handler) {
      const target = this ?? window;
      apply(assign, target, [handler]);
      dropListener(target, type, recall((assigned ??= new WeakMap()), target));
      remember(assigned, target, handler);
      noteListener(target, type, handler);
    },
  });
}

for (const owner of [HTMLElement.prototype, SVGElement.prototype, Document.prototype, window]) {
  for (const type in EVENT_BITS) tapHandler(owner, type);
}
tap(EventTarget.prototype, "addEventListener", noteListener);
tap(EventTarget.prototype, "removeEventListener", dropListener);
for (const name of ["observe", "unobserve"]) {
  tap(IntersectionObserver.prototype, name, (_, element) => {
    if (element && typeof element === "object") recordOf(element).watched = name === "observe";
  });
}

const sources = [""];
const sourceNumbers = { __proto__: null, "": 0 };
const handlerNumbers = new WeakMap();

/** The place of a handler's source among `sources`. Closures of one function share it. */
function numberOf(listener) {
  const handler = typeof listener === "function" ? listener : listener?.handleEvent;
  if (typeof handler !== "function") return 0;
  if (!recall(handlerNumbers, handler)) {
    const source = slice(sourceOf(handler), 0, MAX_SOURCE);
    if (!(source in sourceNumbers)) sources[(sourceNumbers[source] = sources.length)] = source;
    remember(handlerNumbers, handler, sourceNumbers[source]);
  }
  return recall(handlerNumbers, handler);
}

// An entry is the event's bit, the handler's source, and the selector that the handler is for.
// That is "" if it is for the target itself, and null if only its source can tell.
const entry = (bit, handler, selector) => `,${json(bit, numberOf(handler), selector)}`;

function entriesOfProps(props) {
  let entries = "";
  for (const name in props) {
    const bit = startsWith(name, "on") && props[name] && EVENT_BITS[lowerCase(slice(name, 2))];
    // React's onChange is the browser's input event, which Enter does not cause.
    if (bit) entries += entry(bit === CHANGE ? INPUT : bit, bit & (KEY | DOWN | DROP) ? props[name] : null, "");
  }
  return entries;
}

function entriesOfListeners(target, record, jqueryData) {
  const jquery = jqueryData?.events ?? window.jQuery?._data?.(target, "events");
  let entries = "";
  for (const type in record) {
    if (!EVENT_BITS[type]) continue;
    const plain = record[type], bound = jquery?.[type];
    for (let i = 0; i < bound?.length; i++) entries += entry(EVENT_BITS[type], bound[i].handler, bound[i].selector ? `${bound[i].selector}` : null);
    // jQuery's one listener stands for all the handlers above.
    for (let i = 0; plain.length > (bound ? 1 : 0) && i < plain.length; i++) entries += entry(EVENT_BITS[type], plain[i], null);
  }
  return entries;
}

function entriesOf(target) {
  const names = target === window ? [] : keys(target);
  const record = recall(listeners, target);
  let entries = "", jquery = null, isReactRoot = false;
  try {
    for (let i = 0; i < names.length; i++) {
      const name = names[i];
      if (startsWith(name, "__reactProps") || startsWith(name, "__reactEventHandlers")) entries += entriesOfProps(target[name]);
      else if (startsWith(name, "_reactListening")) isReactRoot = true;
      else if (startsWith(name, "jQuery")) jquery ??= target[name];
      else if (startsWith(name, "__") || startsWith(name, "$$")) {
        const bit = EVENT_BITS[slice(name, 2)]; // Svelte, Solid
        if (bit && target[name]) entries += entry(bit, null, "");
      }
    }
    if (record && !isReactRoot) entries += entriesOfListeners(target, record, jquery);
  } catch {
    // The page's own getters have run here, and may throw.
  }
  return record?.watched ? entries + entry(WATCHED, null, "") : entries;
}

/**
 * The handlers in a document or a shadow root, with the sources from number `known` on. A target
 * is named by its place among the elements, or by -1 for the root and -2 for the window.
 */
function listHandlers(root, known) {
  const elements = selectIn[root === document ? "document" : "shadow"](root, "*");
  let targets = "";
  for (let place = root === document ? -2 : -1, count = countOf(elements); place < count; place++) {
    const entries = entriesOf(place < -1 ? window : place < 0 ? root : elements[place]);
    if (entries) targets += `${targets && ","}[${place}${entries}]`;
  }
  let newSources = "";
  for (let i = known; i < sources.length; i++) newSources += (newSources && ",") + stringify(sources[i]);
  return `[[${targets}],[${newSources}]]`;
}
