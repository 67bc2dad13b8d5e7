// The gestures that the driver and exported tests both take from here.
//
// A gesture is a generator. It returns false if it could not be done. Its caller performs what it yields:
//   ["click", element, times]   ["hold", element, seconds]   ["type", field, text]   ["press", ...chords]
//   ["wait", seconds]   ["settle"]

const HOLD_SECONDS = 1.2, MAX_HOLD_SECONDS = 5;
const SECOND_SUBMIT = 20; // ms; by then a page has had a frame in which to disable its button

function isCovered(element) {
  const { x, y, width, height } = boxOf(element), hit = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
  return hit !== null && !element.contains(hit) && !hit.contains(element) && closestTo(hit, "label")?.control !== element;
}

/** Whether a button is too small for any pointer, as the one that turns on a canvas app's accessibility tree. */
const isForScreenReaders = (element) => element.role === "button" && Math.max(boxOf(element).width, boxOf(element).height) <= 1;

const SHARED_GESTURES = {
  fill: specialFill,
  drop: dropFile,

  *giveFile(input, name, base64) {
    giveFile(input, fileOf(name, base64));
  },

  /** Holds the mouse button down, for longer if the widget says so. */
  *hold(element) {
    const stated = Number(/(\d(?:\.\d)?) ?s(?:ec|\b)/i.exec(textOf(element))?.[1] ?? 0);
    yield ["hold", element, Math.min(Math.max(stated + 0.4, HOLD_SECONDS), MAX_HOLD_SECONDS)];
  },

  *pressOn(element, keys) {
    element.focus();
    yield ["press", ...keys.split(" ")];
  },

  /** The event is synthetic, so that the clipboard of a headed browser's user stays as it is. */
  *paste(element, text) {
    const doc = element.ownerDocument, clipboardData = new DataTransfer();
    if (element !== doc.documentElement) element.focus(), yield ["settle"];
    const focus = element.getRootNode().activeElement, target = element.contains(focus) ? focus : element;
    clipboardData.setData("text/plain", text);
    const event = new ClipboardEvent("paste", { clipboardData, dataType: "text/plain", data: text, bubbles: true, cancelable: true, composed: true });
    if (target.dispatchEvent(event) && (target.matches(TEXT_FIELDS) || target.isContentEditable)) doc.execCommand("insertText", false, text);
  },

  /** The page makes the second click itself, so that it can never land on another control or page. */
  *submitTwice(element) {
    const isField = element.matches(TEXT_FIELDS);
    const again = () => element.isConnected && !element.matches(DISABLED) && !isCovered(element) && (isField ? element.form?.requestSubmit() : element.click());
    element.addEventListener(isField ? "keydown" : "click", () => setTimeout(again, SECOND_SUBMIT), { once: true, capture: true });
    if (isField) element.focus();
    yield isField ? ["press", "Enter"] : ["click", element];
    yield ["wait", (3 * SECOND_SUBMIT) / 1000];
  },

  /** Closes the list or the calendar that an earlier field of the form has left over an element. */
  *uncover(element) {
    const focus = element.getRootNode().activeElement;
    if (!isCovered(element) || !focus || focus.contains(element)) return false;
    yield* closePopup(focus.closest("[aria-expanded=true]") ?? focus);
  },
};
