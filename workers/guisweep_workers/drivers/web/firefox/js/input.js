// Makes up for the input that Firefox cannot give.

function focusedWithin(root) {
  const element = root.activeElement;
  const inner = element?.shadowRoot ?? element?.contentDocument;
  return (inner && focusedWithin(inner)) ?? element;
}

function elementUnder(root, x, y) {
  const element = root.elementFromPoint(x, y);
  if (element?.shadowRoot && element.shadowRoot !== root) return elementUnder(element.shadowRoot, x, y);
  if (!element?.contentDocument) return { element, clientX: x, clientY: y };
  const { left, top } = element.getBoundingClientRect();
  return elementUnder(element.contentDocument, x - left - element.clientLeft, y - top - element.clientTop);
}

const input = {
  drag: null,

  /** Puts text into a field in one go. False for an editor, which needs `beforeinput` and so keys. */
  insertText(text) {
    const field = focusedWithin(document);
    return Boolean(field?.matches("input, textarea")) && field.ownerDocument.execCommand("insertText", false, text);
  },

  /** Firefox starts a native drag, but gives it up when the button is released. */
  finishDrag(x, y) {
    const { drag } = input;
    input.drag = null;
    if (!drag || drag.start.defaultPrevented) return;
    const { element, ...point } = elementUnder(document, x, y);
    const options = { ...point, dataTransfer: drag.data, bubbles: true, cancelable: true, composed: true };
    const isTaken = (target, type) => !target.dispatchEvent(new DragEvent(type, options));
    if (element) {
      isTaken(element, "dragenter");
      isTaken(element, isTaken(element, "dragover") ? "drop" : "dragleave");
    }
    isTaken(drag.source, "dragend");
  },
};
Object.defineProperty(window, "__guisweepInput", { value: input });

let dragged = null;
on(window, "dragstart", (start) => {
  if (!start.isTrusted) return;
  dragged = { start, source: start.composedPath()[0], data: new DataTransfer() };
  let view = window;
  while (view.frameElement) view = view.parent;
  view.__guisweepInput.drag = dragged;
}, true);

// What a page puts into a native drag can be read again only in a native drop.
wrap(DataTransfer.prototype, "setData", (setData, data, args) => {
  if (data === dragged?.start.dataTransfer) Reflect.apply(setData, dragged.data, args);
  return Reflect.apply(setData, data, args);
});
