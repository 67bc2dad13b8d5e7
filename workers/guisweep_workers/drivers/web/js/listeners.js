// Knows which events an element handles, itself or through an ancestor that delegates.

const CLICK = 1, DOWN = 2, MOVE = 4, DOUBLE = 8, MENU = 16, HOVER = 32, KEY = 64, ESCAPE = 128;
const DROP = 256, SCROLL = 512, CHANGE = 1024, WATCHED = 2048;
const DELEGABLE = CLICK | DOWN | DOUBLE | MENU | KEY | ESCAPE | DROP | HOVER;

const EVENT_BITS = new Map(Object.entries({
  click: CLICK, mouseup: CLICK, pointerup: CLICK, mousedown: DOWN, pointerdown: DOWN,
  mousemove: MOVE, pointermove: MOVE, dblclick: DOUBLE, doubleclick: DOUBLE, contextmenu: MENU,
  mouseenter: HOVER, mouseover: HOVER, pointerenter: HOVER, pointerover: HOVER,
  keydown: KEY, keyup: KEY, keypress: KEY, drop: DROP, dragover: DROP, scroll: SCROLL, change: CHANGE,
}));
const NO_ATTRIBUTES = new Map();

// Symbols from the registry, so that the top frame can read what a child frame recorded.
const LISTENERS = Symbol.for("guisweep.listeners");
const IS_WATCHED = Symbol.for("guisweep.watched");
let hearsAnimations = false;

/** Replaces a method with one that first shows `before` the receiver and the arguments. */
function tap(owner, name, before) {
  if (!owner?.[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply(method, receiver, args) {
      before(receiver ?? window, ...args);
      return Reflect.apply(method, receiver, args);
    },
  });
}

const listen = Function.prototype.call.bind(EventTarget.prototype.addEventListener);

function noteListener(target, type, listener) {
  if (type === "transitionend" || type === "animationend") hearsAnimations = true;
  if (!listener || !EVENT_BITS.has(type) || !Object.isExtensible(target)) return;
  if (!Object.hasOwn(target, LISTENERS)) Object.defineProperty(target, LISTENERS, { value: new Map() });
  const byType = target[LISTENERS];
  byType.set(type, (byType.get(type) ?? new Set()).add(listener));
}

/** Also notes what is assigned to `onclick` and its like, which is quicker than asking each element. */
function tapHandler(owner, type) {
  const property = Object.getOwnPropertyDescriptor(owner, `on${type}`);
  if (!property?.set) return;
  const assigned = new WeakMap();
  function set(handler) {
    property.set.call(this, handler);
    const target = this ?? window;
    target[LISTENERS]?.get(type)?.delete(assigned.get(target));
    assigned.set(target, handler);
    noteListener(target, type, handler);
  }
  Object.defineProperty(owner, `on${type}`, { ...property, set });
}

for (const owner of [HTMLElement.prototype, SVGElement.prototype, Document.prototype, window]) {
  for (const type of EVENT_BITS.keys()) tapHandler(owner, type);
}
tap(EventTarget.prototype, "addEventListener", noteListener);
tap(EventTarget.prototype, "removeEventListener", (target, type, listener) => {
  target[LISTENERS]?.get(type)?.delete(listener);
});
tap(IntersectionObserver.prototype, "observe", (_, element) => element && (element[IS_WATCHED] = true));
tap(IntersectionObserver.prototype, "unobserve", (_, element) => element && (element[IS_WATCHED] = false));

const readings = new WeakMap();

/** What a handler's source gives away: the elements that it looks for, and the keys. */
function read(listener) {
  let reading = readings.get(listener);
  if (reading) return reading;
  const handler = listener.handleEvent ?? listener;
  const source = typeof handler === "function" ? Function.prototype.toString.call(handler).slice(0, 5000) : "";
  const all = (pattern, toCss) => [...source.matchAll(pattern)].map((match) => toCss(match.at(-1)));
  const looksAtTarget = /\btarget\b/.test(source);
  const selectors = !looksAtTarget ? [] : [
    ...all(/(?<!![\w.?]*)\.(?:closest|matches)\(\s*(["'`])(.+?)\1/g, (css) => css),
    ...all(/(?<!![\w.?]*)\.classList\.contains\(\s*["'`]([\w-]+)/g, (name) => `.${name}`),
    ...all(/target\.(?:tagName|nodeName) *===? *["'`](\w+)/g, (tag) => tag),
    ...all(/target\.id *===? *["'`]([\w-]+)/g, (id) => `#${id}`),
    ...all(/target\.dataset\.(\w+)/g, (key) => `[data-${key.replace(/[A-Z]/g, "-$&").toLowerCase()}]`),
  ];
  reading = { selectors, looksAtTarget, escapes: /\bEsc(ape)?\b|ESC|\b27\b/.test(source) };
  if (Object(listener) === listener) readings.set(listener, reading);
  return reading;
}

/** An element's attributes, read once, since each call into the DOM costs more than a look-up. */
function attributesOf(element) {
  if (!element.hasAttributes()) return NO_ATTRIBUTES;
  const attributes = new Map();
  for (const name of element.getAttributeNames()) attributes.set(name, element.getAttribute(name));
  return attributes;
}

/** One pass over a page, from the top down: ancestors hand events to their descendants. */
class Handlers {
  #delegated = new Map();

  of(target, attributes = NO_ATTRIBUTES) {
    let bits = this.#delegated.get(target) ?? 0;
    let jquery = null;
    let isReactRoot = false;
    for (const key of target.nodeType ? Object.keys(target) : []) {
      if (key.startsWith("__reactProps") || key.startsWith("__reactEventHandlers")) bits |= this.#ofProps(target[key]);
      else if (key.startsWith("_reactListening")) isReactRoot = true;
      else if (key.startsWith("jQuery")) jquery ??= target[key];
      else if (/^(__|\$\$)/.test(key) && target[key]) bits |= EVENT_BITS.get(key.slice(2)) ?? 0; // Svelte, Solid
    }
    if (target[LISTENERS] && !isReactRoot) bits |= this.#ofListeners(target, jquery);
    // Handlers are not read back, as that compiles an attribute and may raise its syntax error.
    for (const name of attributes.keys()) if (name.startsWith("on")) bits |= EVENT_BITS.get(name.slice(2)) ?? 0;
    return target[IS_WATCHED] ? bits | WATCHED : bits;
  }

  #ofProps(props) {
    let bits = 0;
    for (const name in props) {
      const bit = name.startsWith("on") && props[name] && EVENT_BITS.get(name.slice(2).toLowerCase());
      // React's onChange is the browser's input event, which Enter does not cause.
      if (bit && bit !== CHANGE) bits |= bit === KEY && read(props[name]).escapes ? KEY | ESCAPE : bit;
    }
    return bits;
  }

  #ofListeners(target, jqueryData) {
    const view = target.ownerDocument?.defaultView ?? target.defaultView ?? target;
    const jquery = jqueryData?.events ?? view.jQuery?._data?.(target, "events");
    let bits = 0;
    for (const [type, listeners] of target[LISTENERS]) {
      const bit = EVENT_BITS.get(type);
      for (const { selector, handler } of jquery?.[type] ?? []) {
        if (selector) this.#delegate(target, selector, bit === KEY && read(handler).escapes ? KEY | ESCAPE : bit);
        else bits |= this.#ofHandler(target, bit, handler);
      }
      // jQuery's one listener stands for all the handlers above.
      if (listeners.size > (jquery?.[type] ? 1 : 0)) {
        for (const listener of listeners) bits |= this.#ofHandler(target, bit, listener);
      }
    }
    return bits;
  }

  #ofHandler(target, bit, handler) {
    const { selectors, looksAtTarget, escapes } = read(handler);
    const bits = bit === KEY && escapes ? KEY | ESCAPE : bit;
    if (!(bit & DELEGABLE) || !looksAtTarget) return bits;
    const passedOn = selectors.filter((selector) => this.#delegate(target, selector, bits)).length > 0;
    const isList = /^(ul|ol|tbody|tr|nav|menu)$/.test(target.localName);
    if (passedOn || (isList && this.#delegate(target, ":scope > *", bits))) return bits & (KEY | ESCAPE);
    return bits;
  }

  #delegate(target, selector, bits) {
    let elements = [];
    try {
      elements = (target.document ?? target).querySelectorAll(selector.replace(/^\s*>/, ":scope >"));
    } catch {
      // Not CSS: jQuery has selectors of its own, and a handler's source may have been misread.
    }
    for (const element of elements) this.#delegated.set(element, this.#delegated.get(element) | bits);
    return elements.length > 0;
  }
}
