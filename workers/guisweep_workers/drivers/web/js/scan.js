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

  constructor(excluded) {
    this.#excluded = excluded;
  }

  document(doc, prefix, outer) {
    const bits = this.#handlers.of(doc.defaultView) | this.#handlers.of(doc);
    this.hearsEscape ||= Boolean(bits & ESCAPE);
    this.loadsOnScroll ||= doc === document && Boolean(bits & SCROLL);
    const place = { cursor: "auto", path: "", message: 0, ...outer, layout: new Layout(doc), hearsKeys: Boolean(bits & KEY) };
    this.#root(doc, prefix, place);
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
    // What has no box hides all below it, except with `display: contents`.
    if (!shown && !element.checkVisibility() && styleOf(element).display !== "contents") return;
    const bits = this.#handlers.of(element);
    const text = textOf(element);
    const { cursor } = styleOf(element);
    const off = place.off || element.inert || place.excluded.has(element);
    const repeated = place.repeated || place.amongRows || isRow(element);
    const message = isMessage(element) ? MESSAGE_DEPTH : Math.max(place.message - 1, 0);
    let widget = null;
    if (shown) {
      place.names.add(element, text);
      if (!off) widget = this.#widget(element, bits, text, cursor, place, repeated, message > 0);
    }
    const inner = element.shadowRoot ?? element.contentDocument;
    if (!inner && !element.firstElementChild) return;
    const below = {
      ...place, cursor, off, repeated, message,
      amongRows: !repeated && holdsRows(element),
      path: `${place.path.slice(place.path.lastIndexOf(">", place.path.length - 2) + 1)}${element.localName}>`,
      inControl: place.inControl || Boolean(widget?.control || (widget?.verbs.includes("click") && (text || !element.textContent.trim()))),
      inSurface: place.inSurface || Boolean(widget?.verbs.includes("draw")),
      hearsKeys: place.hearsKeys || Boolean(bits & KEY),
      pressedAbove: Boolean(bits & DOWN) && !widget?.verbs.includes("draw"),
    };
    if (element.shadowRoot) this.#root(inner, place.names.into(element), below);
    else if (inner?.defaultView && shown && this.#canReach(element, place, true)) this.document(inner, place.names.into(element), below);
    this.#children(element, below);
  }

  #canReach(element, place, needsPointer, box = element.getBoundingClientRect()) {
    return place.layout.canReach(element, box, needsPointer);
  }

  #widget(element, bits, text, cursor, place, repeated, isMessage) {
    if (this.widgets.length >= MAX_WIDGETS) return null;
    const box = element.getBoundingClientRect();
    this.loadsOnScroll ||= Boolean(bits & WATCHED) && box.top >= innerHeight && element.localName !== "a";
    const control = controlOf(element);
    const verbs = control ? verbsOfControl(control, bits, place) : verbsOf(element, bits, box, cursor, place);
    const drops = takesDrops(element, bits) || verbs.includes("drag");
    const words = verbs.length || control ? "" : place.inControl || place.inSurface ? "" : ownTextOf(element);
    const pictured = element.localName === "img" && !place.inControl;
    if (!verbs.length && !control && !drops && !words && !pictured) return null;
    const disabled = (verbs.length > 0 || control !== null) && isDisabled(control ?? element);
    const usable = verbs.length > 0 && !disabled;
    if (control?.type !== "file" && !this.#canReach(element, place, usable, box)) return null;
    this.hearsEscape ||= Boolean(bits & ESCAPE) && element.matches(":focus-within");
    const tab = verbs.includes("click") ? chosenTab(element) : 0;
    let shape = shapeOf(element, place, repeated, tab);
    if (disabled) shape += " disabled";
    if (control && control === activity.invalid) shape += " refused";
    const label = control ? labelOf(control) : words || text || captionOf(element);
    const widget = {
      element, control, verbs, usable, drops, shape, repeated, names: place.names, form: "",
      text: label.slice(0, MAX_TEXT), salient: isMessage || tab > 0,
    };
    this.widgets.push(widget);
    return widget;
  }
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
  const address = submits(element) && element.form
    ? element.getAttribute("formaction") ?? element.form.getAttribute("action")
    : element.closest("a[href]")?.getAttribute("href");
  return (address && URL.parse(address, element.baseURI)?.href) ?? "";
}

function scanPage(excluded) {
  const scan = new Scan(excluded);
  scan.document(document, "", {});
  groupIntoForms(scan.widgets);
  scanned = new Map();
  scannedRoots = scan.roots;
  hasHoverMenus = scan.hoverMenus;
  const rows = scan.widgets.map((widget) => {
    const { element, control, usable } = widget;
    const locator = widget.names.of(element);
    scanned.set(locator, element);
    const field = control && usable && !control.readOnly ? fieldOf(control) : null;
    return JSON.stringify([
      locator, element.localName, widget.text, usable, widget.verbs, field, widget.form,
      widget.drops, widget.shape, Boolean(widget.repeated), widget.salient, addressOf(element),
    ]);
  });
  const popUps = "dialog[open], [role=dialog], [role=alertdialog], [role=menu], [aria-modal=true], :popover-open";
  const page = document.scrollingElement;
  return {
    rows: rows.join("\n"),
    escape: scan.hearsEscape || scan.roots.some((root) => matchesIn(root, popUps).length > 0),
    scroll: scan.loadsOnScroll && page !== null && canScrollDown(page),
  };
}
