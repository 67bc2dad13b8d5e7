// Describes a page and its elements, for the driver's messages, oracles and exported tests.

const TEXT_TYPES = /^(text|textarea|password|email|search|url|tel)$/;

/** How a test must fill the element in: "" for no field, and "other" where it needs a helper. */
function controlKind(element) {
  if (compositeAt(element)) return "other";
  const control = controlOf(element);
  if (!control) return "";
  if (control === element && control.type === "file") return "file";
  if (control !== element || !isVisible(control, STRICTLY) || standInOf(control) || concealedFields.has(control)) return "other";
  if (isToggle(control)) return "toggle";
  if (control.localName === "select") return "select";
  const isPlain = !control.readOnly && keyListeners.get(element) !== "direct";
  return isPlain && TEXT_TYPES.test(control.type) ? "text" : isPlain && control.type === "number" ? "number" : "other";
}

/** For each shadow root or frame on the way to an element, whether it is a frame. */
function framesAround(element) {
  const frames = [];
  for (let root = element.getRootNode(); root !== document; ) {
    frames.unshift(!root.host);
    root = (root.host ?? root.defaultView.frameElement).getRootNode();
  }
  return [...placement.frames, ...frames];
}

function describeForTest(locator) {
  const element = elementAt(locator);
  if (!element) return null;
  const frames = framesAround(element);
  const isCss = !frames.length && !/:text\(|:nth\(/.test(locator);
  const isAlone = isCss && rootsOf(document, false).flatMap((root) => [...root.querySelectorAll(locator)]).length === 1;
  const facts = { control: controlKind(element), frames, is_alone: isAlone, hears_keys: Boolean(keyListeners.get(element)), is_hidden: !isVisible(element, STRICTLY) };
  return { ...(!isForeignFrame && nameForTest(element)), ...facts, ...(isForScreenReaders(element) && { is_for_screen_readers: true }) };
}

/** A short path to an element, which is the same on each page that has the element. */
function placeOf(element) {
  const parts = [];
  for (let up = element; up && parts.length < 3; up = parentOf(up)) {
    const id = attributeOf(up, "id"), name = lastingClassOf(up);
    parts.unshift(propertyOf(up, "localName") + (id && isLasting(id) ? `#${id}` : name ? `.${name}` : ""));
  }
  return { place: parts.join(" > "), is_shared: closestTo(element, "header, footer, nav, [role=banner], [role=contentinfo], [role=navigation]") !== null };
}

const MAX_ROW_TEXT = 400;

/** The texts of the row that a control belongs to, in order. Null if it is in no single row. */
function rowTextsOf(element) {
  const isAlike = (other) => textOf(other) === textOf(element) && other.className === element.className;
  let row = null;
  for (let up = parentOf(element); up && up.localName !== "body"; up = parentOf(up)) {
    const isWhole = up.textContent.replace(/\s+/g, " ").length > MAX_ROW_TEXT || up.querySelector("table, article, h1");
    if (isWhole || [...up.querySelectorAll(element.localName)].filter(isAlike).length > 1) break;
    if (isRow(up, attributesOf(up)) || (up.parentElement && holdsRows(up.parentElement))) row = up;
  }
  if (!row || closestTo(row, "nav, header, footer")) return null;
  const isRowText = (node) => /\p{L}{2}/u.test(node.data) && !node.parentElement.closest("button, option, [role=menu]") && !element.contains(node);
  const texts = [...textNodesIn(row)].filter(isRowText).map(({ data }) => squeeze(data));
  return texts.length ? texts : null;
}

async function accessibilityFindings() {
  const { violations } = await axe.run(document, { resultTypes: ["violations"], preload: false, iframes: false, elementRef: true });
  const isSerious = ({ impact }) => impact === "serious" || impact === "critical";
  return violations.filter(isSerious).map(({ id, help, nodes }) => {
    const places = nodes.map(({ element }) => placeOf(element));
    return { says: help, expectation: { accessible: id }, ...(places.find((place) => !place.is_shared) ?? places[0]) };
  });
}

const descriptions = {
  names: (locators) => locators.map(describeForTest),
  controls() {
    scanPage(excludedLocators);
    const usable = new Map(scannedWidgets.filter(({ usable }) => usable).map(({ element, text }) => [element, text]));
    return [...scanned].filter(([, element]) => usable.has(element)).map(([locator, element]) => [locator, usable.get(element)]);
  },
  errorMessage: () => scannedWidgets.find(({ isError, control, text }) => isError && !control && text)?.text,
  /** Every link, including those in closed menus. */
  links: () => everyElement("a[href]").filter((link) => !isExcluded(link)).map((link) => [addressOf(link), squeeze(link.textContent)]),
  /** Whether the widget is, or is in, one that the locator fits. */
  fits: (widget, locator) => everyMatch(locator).some((element) => isWithin(elementAt(widget), element)),
  violations: (expectation) => violationsOf(expectation).map(({ element, ...rest }) => ({ ...rest, ...(element && placeOf(element)) })),
  read: (what, locator) => readPage(what, locator),
  rowTexts: (locator) => elementAt(locator) && rowTextsOf(elementAt(locator)),
  hasAxe: () => "axe" in globalThis && Boolean(axe.run),
  accessibilityFindings,
};
