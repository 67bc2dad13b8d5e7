// Lists the widgets of the page: its controls, and the text and images between them.

const MAX_WIDGETS = 5000;
const SILENT_TAGS = /^(script|style|head|template|noscript|option|optgroup|br|defs)$/;

/** The elements behind the locators of the last scan. */
let scanned = new Map();
/** The shadow roots and documents of the last scan. */
let scannedRoots = [document];
let hasHoverMenus = false;

class Scan {
  widgets = [];
  roots = [];
  hearsEscape = false;
  loadsOnScroll = false;
  hoverMenus = false;
  #handlers = new Handlers();
  #excluded;

  /** `shown`, if given, gets every element that is shown. */
  constructor(excluded, shown = null) {
    this.shown = shown;
    this.#excluded = excluded;
  }

  document(doc, prefix, outer) {
    const bits = this.#handlers.of(doc.defaultView) | this.#handlers.of(doc);
    this.hearsEscape ||= Boolean(bits & ESCAPE);
    this.loadsOnScroll ||= doc === document && Boolean(bits & SCROLL);
    const layout = new Layout(doc);
    const own = { layout, view: doc.defaultView, clip: layout.viewport, hearsKeys: Boolean(bits & KEY) };
    this.#root(doc, prefix, { cursor: "auto", path: "", message: 0, complaint: 0, ...outer, ...own });
  }

  #root(root, prefix, outer) {
    const triggers = hoverTriggers(root);
    this.hoverMenus ||= triggers.size > 0;
    this.roots.push(root);
    const excluded = new Set(this.#excluded.flatMap((locator) => excludedIn(root, locator)));
    if (root.host) this.#handlers.of(root);
    this.#children(root, { ...outer, names: new Names(root, prefix), triggers, excluded });
  }

  #children(parent, place) {
    for (let child = parent.firstElementChild; child; child = child.nextElementSibling) {
      if (!SILENT_TAGS.test(child.localName)) this.#element(child, place);
    }
  }

  #element(element, place) {
    const shown = isShown(element);
    const style = place.view.getComputedStyle(element);
    // What has no box hides all below it, except with `display: contents`.
    if (!shown && !element.checkVisibility() && style.display !== "contents") return;
    const attributes = attributesOf(element);
    const node = {
      element, attributes, style,
      bits: this.#handlers.of(element, attributes),
      text: textOf(element),
      box: element.getBoundingClientRect(),
      cursor: style.cursor,
      off: place.off || attributes.has("inert") || place.excluded.has(element),
      repeated: place.repeated || place.amongRows || isRow(element, attributes),
      message: isMessage(attributes) ? MESSAGE_DEPTH : Math.max(place.message - 1, 0),
      complaint: isComplaint(attributes) ? MESSAGE_DEPTH : Math.max(place.complaint - 1, 0),
    };
    if (/absolute|fixed|sticky/.test(style.position)) place.layout.noteFloating(node.box);
    if (shown) place.names.add(element, node.text, attributes);
    const widget = shown && !node.off ? this.#widget(node, place) : null;
    if (shown && !node.off) this.shown?.push(element);
    const inner = element.shadowRoot ?? element.contentDocument;
    if (!inner && !element.firstElementChild) return;
    const below = placeBelow(node, widget, place);
    if (element.shadowRoot) this.#root(inner, place.names.into(element), below);
    else if (inner?.defaultView && shown && place.layout.canReach(element, node.box, true)) {
      this.document(inner, place.names.into(element), below);
    }
    this.#children(element, below);
  }

  #widget(node, place) {
    if (this.widgets.length >= MAX_WIDGETS) return null;
    const { element, attributes, bits, box } = node;
    this.loadsOnScroll ||= Boolean(bits & WATCHED) && box.top >= innerHeight && element.localName !== "a";
    const control = controlOf(element);
    const verbs = control ? verbsOfControl(control, bits, place) : verbsOf(node, place);
    const drops = takesDrops(node) || verbs.includes("drag");
    const words = verbs.length || control || place.inControl || place.inSurface ? "" : ownTextOf(element);
    const pictured = element.localName === "img" && !place.inControl;
    if (!verbs.length && !control && !drops && !words && !pictured) return null;
    const disabled = (verbs.length > 0 || control !== null) && isDisabled(control ?? element);
    this.hearsEscape ||= Boolean(bits & ESCAPE) && element.matches(":focus-within");
    const tab = verbs.includes("click") ? chosenTab(element, attributes) : 0;
    let shape = shapeOf(node, place, tab);
    if (disabled) shape += " disabled";
    if (control && control === activity.invalid) shape += " refused";
    const label = control ? labelOf(control) : words || node.text || captionOf(element);
    const widget = {
      element, box, control, verbs, drops, shape, form: "", usable: verbs.length > 0 && !disabled,
      style: node.style, repeated: node.repeated, salient: node.message > 0 || tab > 0,
      // With a handler of its own, a link may do something else than open its address.
      isPlainLink: element.localName === "a" && !(bits & (CLICK | DOWN)) && !place.inControl && place.view === window,
      complaint: node.complaint > 0 || (control !== null && control === activity.invalid),
      text: label.slice(0, MAX_TEXT), names: place.names, layout: place.layout, clip: place.clip,
    };
    this.widgets.push(widget);
    return widget;
  }
}

/** What the children of an element inherit from it. */
function placeBelow({ element, bits, box, style, text, cursor, off, repeated, message, complaint }, widget, place) {
  const draws = Boolean(widget?.verbs.includes("draw"));
  const isSmallControl = widget?.verbs.includes("click") && (text || !element.textContent.trim());
  return {
    ...place, cursor, off, repeated, message, complaint,
    clip: place.clip && (style.overflow === "visible" ? place.clip : overlap(box, place.clip)),
    amongRows: !repeated && holdsRows(element),
    path: `${place.path.slice(place.path.lastIndexOf(">", place.path.length - 2) + 1)}${element.localName}>`,
    inControl: place.inControl || Boolean(widget?.control || isSmallControl),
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

/** Where a click on the element goes, if the markup says. */
function addressOf(element) {
  if (element.localName === "a" && typeof element.href === "string") return element.href;
  const address = submits(element) && element.form
    ? element.getAttribute("formaction") ?? element.form.getAttribute("action")
    : element.closest("a[href]")?.getAttribute("href");
  return (address && URL.parse(address, element.baseURI)?.href) ?? "";
}

function isWithinReach(widget) {
  const standIn = standInOf(widget.control);
  if (standIn) return widget.layout.canReach(standIn, standIn.getBoundingClientRect(), true);
  return widget.control?.type === "file" || widget.layout.shows(widget);
}

function scanPage(excluded) {
  const scan = new Scan(excluded);
  scan.document(document, "", {});
  const widgets = scan.widgets.filter(isWithinReach);
  groupIntoForms(widgets);
  scanned = new Map();
  scannedRoots = scan.roots;
  hasHoverMenus = scan.hoverMenus;
  const rows = widgets.map((widget) => {
    const { element, control, usable } = widget;
    const locator = widget.names.of(element);
    scanned.set(locator, element);
    const field = control && usable && !control.readOnly ? fieldOf(control) : null;
    return JSON.stringify([
      locator, element.localName, widget.text, usable, widget.verbs, field, widget.form,
      widget.drops, widget.shape, Boolean(widget.repeated), widget.salient, addressOf(element),
      usable && widget.isPlainLink, widget.complaint, posts(element),
    ]);
  });
  const popUps = "dialog[open], [role=dialog], [role=alertdialog], [role=menu], [aria-modal=true], :popover-open";
  const page = document.scrollingElement;
  return {
    rows: rows.join("\n"),
    escape: scan.hearsEscape || scan.roots.some((root) => matchesIn(root, popUps).length > 0),
    capped: scan.widgets.length >= MAX_WIDGETS,
    popup: Boolean(window.opener),
    scroll: scan.loadsOnScroll && page !== null && canScrollDown(page),
  };
}
