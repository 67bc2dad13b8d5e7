// Finds elements by locator. Exported tests embed this file, so it needs no other.
//
// A locator is CSS, then optionally :text("exact text") and :nth(2). It names the first element
// that is shown and fits. " >>> " steps into a shadow root or a frame.

const MAX_TEXT = 80;
/** The way into each frame of another origin, by the frame's window. bridge.js fills this. */
const bridges = new Map();
const STRICTLY = { checkOpacity: true, checkVisibilityCSS: true };

// A form's fields shadow its properties of the same name, such as `parentElement`. These bypass that.
const propertyOf = (node, name) => Reflect.get(Object.getPrototypeOf(node), name, node);
const attributeOf = (element, name) => Element.prototype.getAttribute.call(element, name);
const boxOf = (element) => Element.prototype.getBoundingClientRect.call(element);
const closestTo = (element, css) => Element.prototype.closest.call(element, css);
const isVisible = (element, options) => Element.prototype.checkVisibility.call(element, options);

const squeeze = (text) => text.replace(/\s+/g, " ").trim();

/** A page may hold megabytes of scripts, which `textContent` would copy. */
function holdsLongText(element) {
  const walker = element.ownerDocument.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let length = 0; walker.nextNode(); ) if ((length += walker.currentNode.length) > 20 * MAX_TEXT) return true;
  return false;
}

/** The element's whole text, or "" if that is too long to name it by. */
function textOf(element) {
  if (/^(html|body)$/.test(element.localName) && holdsLongText(element)) return "";
  const raw = propertyOf(element, "textContent");
  if (raw.length > 20 * MAX_TEXT) return "";
  const text = squeeze(raw);
  return text.length > MAX_TEXT ? "" : text;
}

function isShown(element) {
  if (isVisible(element, STRICTLY)) return true;
  if (element.localName === "area") return areaPoint(element) !== null;
  if (element.localName !== "input") return false;
  // Pages hide file inputs, checkboxes and radio buttons behind custom controls.
  const around = element.parentElement ?? element.getRootNode().host;
  if (!around || !isVisible(around, STRICTLY)) return false;
  const toggles = element.type === "checkbox" || element.type === "radio";
  return element.type === "file" || (toggles && element.checkVisibility({ checkVisibilityCSS: true }));
}

function matchesIn(root, css, text) {
  const fits = (element) => (text === undefined || textOf(element) === text) && isShown(element);
  return Array.prototype.filter.call(root.querySelectorAll(css), fits);
}

function locate(locator) {
  let root = document;
  let element = null;
  for (const part of locator.match(/(?:"(?:\\.|[^"\\])*"|(?! >>> )[^])+(?: >>> |$)/g) ?? []) {
    const [, css, quoted, nth] = /^([^]*?)(?::text\(("(?:\\.|[^"\\])*")\))?(?::nth\((\d+)\))?(?: >>> )?$/.exec(part);
    if (!root) return null;
    const matches = part.endsWith(" >>> ") ? hostsIn : matchesIn;
    element = matches(root, css || "*", quoted && JSON.parse(quoted))[(nth ?? 1) - 1];
    root = element && (element.shadowRoot ?? element.contentDocument);
  }
  return element ?? null;
}

/** A host may have no box of its own while its content shows, so every one counts. */
function hostsIn(root, css) {
  const isHost = (element) => element.shadowRoot || element.contentDocument || bridges.has(element.contentWindow);
  return Array.prototype.filter.call(root.querySelectorAll(css), isHost);
}

/** Whether a click on `hit` goes to a link or a control within the element, as in a label's text. */
function isInnerControl(hit, element) {
  const control = closestTo(hit, "a[href], button, input, select, textarea, [onclick], [role=button], [role=link]");
  return control !== null && control !== element.control && !control.contains(element);
}

/** The first point along the element's lines that passes `test`, for one with a control in its middle. */
function pointAlong(element, test) {
  for (const { left, top, width, height } of [...element.getClientRects()].slice(0, 4)) {
    const rows = [height / 2, Math.min(8, height / 4)];
    const columns = [2, 8, ...Array.from({ length: 15 }, (_, i) => (width * (i + 1)) / 16), width - 2];
    const point = rows.flatMap((y) => columns.map((x) => [left + x, top + y])).find(test);
    if (point) return point;
  }
  return null;
}

const imageOf = (area) => [...area.getRootNode().querySelectorAll("img[usemap]")].find((image) => image.useMap === `#${area.closest("map")?.name}` && isShown(image));

/** A point within a region of an image map, or null if its image does not show. */
function areaPoint(area) {
  const box = imageOf(area)?.getBoundingClientRect();
  if (!box) return null;
  const numbers = (area.coords.match(/[\d.]+/g) ?? [0, 0, box.width, box.height]).map(Number).slice(0, /^circ/i.test(area.shape) ? 2 : Infinity);
  const middle = (axis) => (2 * numbers.filter((_, i) => i % 2 === axis).reduce((sum, n) => sum + n, 0)) / numbers.length;
  return [box.left + middle(0), box.top + middle(1)];
}
