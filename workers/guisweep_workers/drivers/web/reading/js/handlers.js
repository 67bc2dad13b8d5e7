// Knows which events an element handles, itself or through an ancestor that delegates.

const DELEGABLE = CLICK | DOWN | DOUBLE | MENU | KEY | ESCAPE | DROP | HOVER | FOCUS | INPUT;
// An event, a pattern for the source of its handler, and the bit that a match adds.
const SOURCE_SIGNS = [
  [KEY, /\bEsc(ape)?\b|ESC|\b27\b/, ESCAPE],
  [KEY, /Arrow(Left|Right|Up|Down)|(Code|which) *===? *(3[789]|40)\b|case *(3[789]|40) *:/, ARROWS],
  [DROP, /\.files\b|getAsFile|["']Files["']/, FILES],
  [DOWN, /setTimeout[^]*, *([4-9]\d\d|[1-4]\d{3}|[1-4]e3) *\)|[lL]ong_?([pP]ress|[cC]lick)/, HOLD],
];
const NO_ATTRIBUTES = new Map();
/** The handlers in attributes that coverage has yet to be given, each with its document. */
const freshHandlerAttributes = [];
const handlerAttributesByDocument = new WeakMap();

function noteHandlerAttribute(doc, text) {
  if (!handlerAttributesByDocument.has(doc)) handlerAttributesByDocument.set(doc, new Set());
  const known = handlerAttributesByDocument.get(doc);
  if (!known.has(text)) known.add(text), freshHandlerAttributes.push({ ownerDocument: doc, text });
}

const withSigns = (event, text) => SOURCE_SIGNS.reduce((bits, [heard, pattern, bit]) => (heard === event && pattern.test(text) ? bits | bit : bits), event);

/** A handler's source code, and the selectors and keys that it mentions. */
class HandlerSource {
  #selectors;
  #chords;
  #bits = {};

  constructor(text) {
    this.text = text;
    this.looksAtTarget = /\btarget\b/.test(text);
  }

  bitsFor(event) {
    return (this.#bits[event] ??= withSigns(event, this.text));
  }

  get selectors() {
    const all = (pattern, toCss) => [...this.text.matchAll(pattern)].map((match) => toCss(match.at(-1)));
    return (this.#selectors ??= [
      ...all(/(?<!![\w.?]*)\.(?:closest|matches)\(\s*(["'`])(.+?)\1/g, (css) => css),
      ...all(/(?<!![\w.?]*)\.classList\.contains\(\s*["'`]([\w-]+)/g, (name) => `.${name}`),
      ...all(/target\.(?:tagName|nodeName) *===? *["'`](\w+)/g, (tag) => tag),
      ...all(/target\.id *===? *["'`]([\w-]+)/g, (id) => `#${id}`),
      ...all(/target\.dataset\.(\w+)/g, (key) => `[data-${key.replace(/[A-Z]/g, "-$&").toLowerCase()}]`),
    ]);
  }

  get chords() {
    return (this.#chords ??= chordsInSource(this.text));
  }
}

const sourcesByDocument = new WeakMap();

/** An element's attributes, read once, since each call into the DOM costs more than a look-up. */
function attributesOf(element) {
  if (!element.hasAttributes()) return NO_ATTRIBUTES;
  const attributes = new Map();
  for (const name of element.getAttributeNames()) attributes.set(name, element.getAttribute(name));
  return attributes;
}

/** One pass over a page, from the top down: ancestors hand events to their descendants. */
class Handlers {
  watched = []; // the elements that an IntersectionObserver waits for
  #entries = new Map();
  #delegated = new Map();

  /** Fetches the handlers of a document and its window, or of a shadow root. */
  read(root) {
    const doc = root.host?.ownerDocument ?? root;
    if (!sourcesByDocument.has(doc)) sourcesByDocument.set(doc, []);
    const sources = sourcesByDocument.get(doc);
    const [targets, newSources] = askProbe("handlers", sources.length, root) ?? [[], []];
    for (const text of newSources) sources.push(new HandlerSource(text));
    const elements = targets.length ? root.querySelectorAll("*") : [];
    for (const [place, ...entries] of targets) {
      const target = place < -1 ? doc.defaultView : place < 0 ? root : elements[place];
      this.#entries.set(target, entries.map(([bit, source, selector]) => ({ bit, source: sources[source], selector })));
      if (entries.at(-1)[0] === WATCHED) this.watched.push(target);
    }
  }

  of(target, attributes = NO_ATTRIBUTES) {
    let bits = this.#delegated.get(target) ?? 0;
    for (const { bit, source, selector } of this.#entries.get(target) ?? []) {
      const events = source.bitsFor(bit);
      if (selector) this.#delegate(target, selector, events);
      else bits |= selector === "" ? events : this.#ofListener(target, events, source);
    }
    // Handlers are not read back, as that compiles an attribute and may raise its syntax error.
    for (const name of attributes.keys()) {
      if (!name.startsWith("on")) continue;
      bits |= withSigns(EVENT_BITS[name.slice(2)] ?? 0, attributes.get(name));
      noteHandlerAttribute(target.ownerDocument, attributes.get(name));
    }
    return bits;
  }

  /** Whether the target itself has a listener for any of these events. */
  hears(target, bits) {
    return this.#entries.get(target)?.some(({ bit }) => bit & bits) ?? false;
  }

  /** The keys that the target's own listeners name. */
  chordsOf(target) {
    const listened = (this.#entries.get(target) ?? []).filter(({ bit, selector }) => bit === KEY && !selector);
    const inline = target instanceof Element ? ["onkeydown", "onkeyup", "onkeypress"].map((name) => attributeOf(target, name) ?? "") : [];
    return [...listened.flatMap(({ source }) => source.chords), ...inline.flatMap(chordsInSource)];
  }

  #ofListener(target, bits, source) {
    if (!(bits & DELEGABLE) || !source.looksAtTarget) return bits;
    const passedOn = source.selectors.filter((selector) => this.#delegate(target, selector, bits)).length > 0;
    const isList = /^(ul|ol|tbody|tr|nav|menu)$/.test(target.localName);
    if (passedOn || (isList && this.#delegate(target, ":scope > *", bits))) return bits & (KEY | ESCAPE);
    return bits;
  }

  #delegate(target, selector, bits) {
    let elements = [];
    try {
      elements = (target.window === target ? target.document : target).querySelectorAll(selector.replace(/^\s*>/, ":scope >"));
    } catch {
      // Not CSS: jQuery has selectors of its own, and a handler's source may have been misread.
    }
    for (const element of elements) this.#delegated.set(element, this.#delegated.get(element) | bits);
    return elements.length > 0;
  }
}
