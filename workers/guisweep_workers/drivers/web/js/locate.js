// Finds elements by locator. Exported tests embed this file, so it needs no other.
//
// A locator is CSS, then optionally :text("exact text") and :nth(2). It names the first element
// that is shown and fits. " >>> " steps into a shadow root or a frame.

const MAX_TEXT = 80;
const STRICTLY = { checkOpacity: true, checkVisibilityCSS: true };

const squeeze = (text) => text.replace(/\s+/g, " ").trim();

/** The element's whole text, or "" if that is too long to name it by. */
function textOf(element) {
  const raw = element.textContent;
  if (raw.length > 20 * MAX_TEXT) return "";
  const text = squeeze(raw);
  return text.length > MAX_TEXT ? "" : text;
}

function isShown(element) {
  if (element.checkVisibility(STRICTLY)) return true;
  if (element.localName !== "input") return false;
  // Pages hide these three behind controls of their own making.
  const around = element.parentElement ?? element.getRootNode().host;
  if (!around?.checkVisibility(STRICTLY)) return false;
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
  const isHost = (element) => element.shadowRoot || element.contentDocument;
  return Array.prototype.filter.call(root.querySelectorAll(css), isHost);
}
