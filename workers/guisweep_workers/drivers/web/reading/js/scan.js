// Lists the widgets of the page: its controls, and the text and images between them.

const MAX_WIDGETS = 5000;
const SILENT_TAGS = /^(script|style|head|template|noscript|option|optgroup|br|defs|area)$/;

/** The elements behind the locators of the last scan. */
let scanned = new Map();
/** The shadow roots and documents of the last scan. */
let scannedRoots = [document];
let scannedWidgets = [];
let changesAtScan = 0;
let excludedLocators = [];
let hasHoverMenus = false;
/** For each field: "direct" if it has a key listener, "maybe" if another listener may get its keys. */
const keyListeners = new WeakMap();
// The properties that the scan reads of every element, and that a form's fields can shadow.
const READ_OF_ALL = [
  "localName", "textContent", "firstElementChild", "lastElementChild", "childElementCount", "firstChild", "nextElementSibling",
  "parentElement", "parentNode", "ownerDocument", "shadowRoot", "classList", "attributes", "children", "isContentEditable",
  "editContext", "hasAttributes", "hasAttribute", "getAttribute", "getAttributeNames", "getBoundingClientRect",
  "getClientRects", "getRootNode", "matches", "closest", "querySelector", "querySelectorAll",
];

const hidesItsProperties = (form) => READ_OF_ALL.some((name) => form[name] !== propertyOf(form, name));

function isKnownToHearClicks(element) {
  if (changesAtScan !== seen.changes) scanPage(excludedLocators);
  return scannedWidgets.some((widget) => widget.element === element && widget.usable);
}

/** The composites of a document or a shadow root, by their faces. Their hidden parts map to null. */
function compositesIn(root) {
  const composites = new Map();
  for (const core of root.querySelectorAll(CORES)) {
    const composite = !composites.has(core) && core.checkVisibility() && compositeAround(core);
    if (!composite || composites.has(composite.face)) continue;
    if (composite.kind !== "cell") for (const part of composite.face.querySelectorAll("input, [role=spinbutton]")) composites.set(part, null);
    composites.set(composite.face, composite);
  }
  return composites;
}

class Scan {
  widgets = [];
  roots = [];
  hearsEscape = false;
  loadsOnScroll = false;
  hoverMenus = false;
  hearsKeys = false;
  pageBits = 0; // the events that the page as a whole handles
  hasLargeCanvas = false;
  foreignFrames = [];
  handlers = new Handlers();
  #excluded;

  /** `shown`, if given, gets every element that is shown. */
  constructor(excluded, shown = null) {
    this.shown = shown;
    this.#excluded = excluded;
  }

  document(doc, prefix, outer) {
    watchDocument(doc);
    this.handlers.read(doc);
    const bits = this.handlers.of(doc.defaultView) | this.handlers.of(doc);
    this.hearsEscape ||= Boolean(bits & ESCAPE);
    if (doc === document) this.pageBits |= bits;
    const layout = new Layout(doc);
    const here = { layout, view: doc.defaultView, clip: layout.viewport, hearsKeys: Boolean(bits & KEY) };
    this.hearsKeys ||= here.hearsKeys;
    this.#root(doc, prefix, { cursor: "auto", path: "", trail: "", message: 0, error: 0, ...outer, ...here });
  }

  #root(root, prefix, outer) {
    const triggers = hoverTriggers(root);
    this.hoverMenus ||= [...triggers.values()].some((how) => how !== "focus");
    this.roots.push(root);
    const excluded = new Set(this.#excluded.flatMap((locator) => excludedIn(root, locator)));
    if (root.host) this.handlers.read(root), this.handlers.of(root);
    findEditors(root, this.handlers);
    this.#children(root, { ...outer, names: new Names(root, prefix), triggers, excluded, composites: compositesIn(root) });
  }

  #children(parent, place) {
    let number = 0;
    for (let child = propertyOf(parent, "firstElementChild"); child; child = propertyOf(child, "nextElementSibling"), number++) {
      const tag = propertyOf(child, "localName");
      if (tag === "form" && hidesItsProperties(child)) this.#children(child, { ...place, off: place.off || place.excluded.has(child) });
      else if (!SILENT_TAGS.test(tag) && !concealedFields.has(child)) this.#element(child, place, number);
      if (tag === "map") this.#areas(child, place);
    }
  }

  /** The regions of an image map have no boxes, and so are placed by their image. */
  #areas(map, place) {
    for (const element of map.querySelectorAll("area")) {
      const point = areaPoint(element), attributes = attributesOf(element);
      if (!point) continue;
      const box = new DOMRect(point[0] - 2, point[1] - 2, 4, 4), style = styleOf(element);
      place.names.add(element, "", attributes);
      const node = { element, attributes, style, box, bits: this.handlers.of(element, attributes), text: "", cursor: "auto" };
      if (!place.off && !place.excluded.has(element)) this.#widget(node, place);
    }
  }

  #element(element, place, number) {
    const shown = isShown(element);
    const style = place.view.getComputedStyle(element);
    // What has no box hides all below it, except with `display: contents`.
    if (!shown && !element.checkVisibility() && style.display !== "contents") return;
    const attributes = attributesOf(element);
    const node = {
      element, attributes, style, number,
      bits: this.handlers.of(element, attributes),
      text: textOf(element),
      box: element.getBoundingClientRect(),
      cursor: style.cursor,
      off: place.off || attributes.has("inert") || place.excluded.has(element),
      repeated: place.repeated || place.amongRows || isRow(element, attributes),
      inMenu: place.inMenu || isMenu(element, attributes),
      message: isMessage(attributes) ? MESSAGE_DEPTH : Math.max(place.message - 1, 0),
      error: isErrorMessage(attributes) ? MESSAGE_DEPTH : Math.max(place.error - 1, 0),
    };
    if (/absolute|fixed|sticky/.test(style.position)) place.layout.noteFloating(node, place.isClipped);
    this.#noteScrolling(node, place);
    const composite = (node.composite = place.composites.get(element)), isOn = shown && !node.off;
    if (shown) place.names.add(element, node.text, attributes, Boolean(composite) && composite.kind !== "toggle");
    const widget = isOn && composite !== null ? this.#widget(node, place) : null;
    if (isOn) this.shown?.push(element), this.#noteContent(node, place);
    const inner = element.shadowRoot ?? element.contentDocument;
    if (!inner && !element.firstElementChild) return;
    const below = placeBelow(node, widget, place);
    if (element.shadowRoot) this.#root(inner, place.names.into(element), below);
    else if (inner?.defaultView && shown && place.layout.canReach(element, node.box, true)) {
      this.document(inner, place.names.into(element), below);
    }
    this.#children(element, below);
  }

  #noteContent({ element, box, bits }, place) {
    const tag = element.localName;
    if (tag === "body" && place.view === window) this.pageBits |= bits & (PASTE | FILES);
    else if (tag === "canvas") this.hasLargeCanvas ||= box.width * box.height > 0.25 * innerWidth * innerHeight;
    else if (tag === "iframe" && bridges.has(element.contentWindow) && place.layout.canReach(element, box, true)) {
      this.foreignFrames.push({ element, prefix: place.names.into(element) });
    }
  }

  #noteScrolling(node, place) {
    const { element, attributes, bits, box, style } = node;
    if (bits & WHEEL && (element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth)) place.layout.scrolledByScript.add(element);
    const waitsToBeSeen = bits & WATCHED ? element.localName !== "a" : element.localName === "iframe" && attributes.get("loading") === "lazy";
    this.loadsOnScroll ||= waitsToBeSeen && box.top >= innerHeight;
    this.hearsKeys ||= Boolean(bits & KEY);
    if (!this.handlers.watched.length || !/auto|scroll/.test(style.overflow)) return;
    const isOutOfView = (other) => element.contains(other) && isVisible(other) && !touches(boxOf(other), box);
    if (this.handlers.watched.some(isOutOfView)) node.bits |= SCROLL;
  }

  #widget(node, place) {
    if (this.widgets.length >= MAX_WIDGETS) return null;
    const { element, attributes, bits, box, composite } = node;
    const control = composite ? null : controlOf(element), field = composite && fieldOfComposite(composite);
    const verbs = composite ? verbsOfComposite(composite, node, place) : control ? verbsOfControl(control, node, place) : verbsOf(node, place);
    const drops = takesDrops(node) || verbs.includes("drag");
    const words = verbs.length || control || place.inControl || place.inSurface ? "" : directTextOf(element);
    const pictured = element.localName === "img" && !place.inControl;
    const isWidget = verbs.length > 0 || control !== null || Boolean(composite) || drops || words !== "" || pictured;
    const isZone = !verbs.includes("drag") && (drops ? !/^(html|body)$/.test(element.localName) : mayTakeDrops(node, verbs));
    if (!isWidget && !isZone) return null;
    if (control) keyListeners.set(element, bits & KEY ? "direct" : bits & INPUT || place.hearsKeys ? "maybe" : "");
    const disabled = (verbs.length > 0 || control !== null) && isDisabled(control ?? composite?.core ?? element);
    this.hearsEscape ||= Boolean(bits & ESCAPE) && element.matches(":focus-within");
    const tab = verbs.includes("click") && !composite ? chosenTab(element, attributes) : 0;
    let shape = shapeOf(node, place, tab);
    if (disabled) shape += " disabled";
    if (control && control === seen.invalid) shape += " refused";
    const onlyHolds = !isWidget || verbs.join() === "scroll"; // so its text is that of other widgets
    const label = control ? labelOf(control) : (composite?.kind !== "cell" && field?.label) || words || (!onlyHolds && node.text) || captionOf(element);
    const isLink = element.localName === "a" && place.view === top;
    const widget = {
      element, box, bits, control, composite, field, verbs, drops, isWidget, isZone, shape, form: "", usable: verbs.length > 0 && !disabled,
      style: node.style, repeated: node.repeated, inMenu: node.inMenu, salient: node.message > 0 || tab > 0,
      // With a handler of its own, a link may do something else than open its address.
      isPlainLink: isLink && !(bits & (CLICK | DOWN)) && !place.inControl,
      hasAddress: isLink && Boolean(attributes.get("href")),
      isError: node.error > 0 || (control !== null && control === seen.invalid),
      isPrimary: verbs.includes("click") && !control && !composite && !tab && isPrimary(node),
      text: label.slice(0, MAX_TEXT), names: place.names, layout: place.layout, clip: place.clip,
      attributes, trail: words ? `${place.trail}/${node.number}` : "",
    };
    this.widgets.push(widget);
    return widget;
  }
}

/** What the children of an element inherit from it. */
function placeBelow({ element, number, bits, box, style, text, cursor, off, repeated, inMenu, message, error }, widget, place) {
  const draws = Boolean(widget?.verbs.includes("draw"));
  const isSmallControl = widget?.verbs.includes("click") && (text || !element.textContent.trim());
  const clips = style.overflow !== "visible", isPage = /^(html|body)$/.test(element.localName);
  return {
    ...place, cursor, off, repeated, inMenu, message, error,
    trail: `${place.trail}/${number}`,
    clip: place.clip && (clips ? overlap(box, place.clip) : place.clip),
    isClipped: place.isClipped || (clips && !isPage),
    hearsFocus: !isPage && Boolean(bits & FOCUS),
    amongRows: !repeated && holdsRows(element),
    path: `${place.path.slice(place.path.lastIndexOf(">", place.path.length - 2) + 1)}${element.localName}>`,
    inControl: place.inControl || Boolean(widget?.control || isSmallControl || (widget?.composite && widget.composite.kind !== "listbox")),
    inSurface: place.inSurface || draws,
    hearsKeys: place.hearsKeys || Boolean(bits & KEY),
    pressedAbove: Boolean(bits & DOWN) && !draws,
  };
}

function captionOf(element) {
  const attribute = (name) => element.getAttribute(name);
  const value = element.localName === "input" ? element.value : "";
  return attribute("aria-label") || value || attribute("title") || attribute("alt") || "";
}

function excludedIn(root, locator) {
  const [, css, quoted] = /^([^]*?)(?::text\(("[^]*")\))?$/.exec(locator);
  return [...root.querySelectorAll(css || "*")].filter((element) => !quoted || textOf(element) === JSON.parse(quoted));
}

const isExcluded = (element) => excludedLocators.some((locator) => excludedIn(element.getRootNode(), locator).some((around) => around.contains(element)));

/** Where a click on the element goes, if the markup says. */
function addressOf(element) {
  if (/^(a|area)$/.test(element.localName) && typeof element.href === "string") return element.href;
  const address = submits(element) && element.form
    ? element.getAttribute("formaction") ?? attributeOf(element.form, "action")
    : element.closest("a[href]")?.getAttribute("href");
  return (address && URL.parse(address, element.baseURI)?.href) ?? "";
}

function isWithinReach(widget) {
  const standIn = standInOf(widget.control);
  if (standIn) return widget.layout.canReach(standIn, standIn.getBoundingClientRect(), true);
  const image = widget.element.localName === "area" && imageOf(widget.element);
  if (image) return widget.layout.canReach(image, boxOf(image), false) || overlap(widget.box, widget.layout.viewport) && receives(widget.element, spotIn(widget.box, SPOTS[0]));
  return widget.control?.type === "file" ? widget.layout.isAboveOverlays(widget.element) : widget.layout.shows(widget);
}

/** Keeps an area that only may take drops if something outside it can be dragged there. */
function withDropZones(widgets) {
  const dragged = widgets.filter(({ verbs }) => verbs.includes("drag"));
  for (const widget of widgets.filter(({ isZone, drops }) => isZone && !drops)) {
    widget.drops = widget.isZone = dragged.some(({ element }) => !widget.element.contains(element));
  }
  return widgets.filter(({ isWidget, isZone }) => isWidget || isZone);
}

/** Whether the page shows that it is still working. */
function looksBusy(widgets) {
  const signs = "[aria-busy=true], [role=progressbar], progress, [class*=spin], [class*=loading], [class*=skeleton]";
  const saysSo = ({ text, usable }) => !usable && /(\.\.\.|…)$|^loading|please wait/i.test(text);
  return !widgets.some(({ usable }) => usable) || widgets.some(saysSo) || scannedRoots.some((root) => matchesIn(root, signs).length > 0);
}

function scanPage(excluded, shown = null) {
  const scan = new Scan((excludedLocators = excluded), shown);
  scan.document(document, placement.prefix, {});
  const isOffered = (widget) => isWithinReach(widget) || (scan.hasLargeCanvas && widget.usable && isForScreenReaders(widget.element));
  const widgets = (scannedWidgets = withDropZones(scan.widgets).filter(isOffered));
  groupIntoForms(widgets);
  scanned = new Map();
  scannedRoots = scan.roots;
  hasHoverMenus = scan.hoverMenus;
  foreignFrames = scan.foreignFrames;
  changesAtScan = seen.changes;
  const rows = widgets.map((widget) => {
    const { element, control, usable } = widget;
    const locator = widget.names.of(element);
    scanned.set(locator, element);
    const field = usable && (control && !control.readOnly ? fieldOf(control, widget.bits) : widget.field);
    return JSON.stringify([
      locator, element.localName, widget.text, usable, widget.verbs, field || null, widget.form,
      widget.drops, widget.shape, Boolean(widget.repeated), widget.salient, addressOf(element),
      usable && widget.isPlainLink, widget.isError, posts(element), widget.isZone, widget.trail,
      usable && widget.hasAddress, Boolean(widget.inMenu), widget.isPrimary, isForeignFrame,
    ]);
  });
  const popUps = "dialog[open], [role=dialog], [role=alertdialog], [role=menu], [aria-modal=true], :popover-open";
  const page = document.scrollingElement;
  return {
    rows: rows.join("\n"),
    escape: scan.hearsEscape || scan.roots.some((root) => matchesIn(root, popUps).length > 0),
    capped: scan.widgets.length >= MAX_WIDGETS,
    shortcuts: shortcutsOf(scan, widgets),
    popup: Boolean(window.opener),
    scroll: Boolean(scan.loadsOnScroll || scan.pageBits & SCROLL) && page !== null && canScrollDown(page),
    paste: Boolean(scan.pageBits & PASTE),
    drop: Boolean(scan.pageBits & FILES),
  };
}
