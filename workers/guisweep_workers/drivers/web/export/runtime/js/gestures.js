// Turns an action on an element into mouse and keyboard input, the same for every runtime.
//
// A gesture is a generator. The runtime performs each input that it yields:
//   ["mouse", ...DevTools mouse events]   ["press", ...chords]   ["insert", text]   ["upload"]   ["wait", seconds]   ["settle"]
// After ["blocked", reason], the runtime begins the gesture again until its time is up.

const CENTER = [0.5, 0.5], DROP_SPOT = [0.5, 0.6], MAX_SCREENFULS = 30;

/** The point at the given shares of the width and height of the element's visible part. */
function spotOn(element, [across, down]) {
  const view = element.ownerDocument.defaultView;
  const box = element.getBoundingClientRect();
  let [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  let [right, bottom] = [Math.min(box.right, view.innerWidth), Math.min(box.bottom, view.innerHeight)];
  for (let up = element.parentElement; up && up !== element.ownerDocument.body; up = up.parentElement) {
    const frame = up.getBoundingClientRect();
    const overlaps = frame.right > left && frame.left < right && frame.bottom > top && frame.top < bottom;
    if (view.getComputedStyle(up).overflow === "visible" || !overlaps) continue;
    [left, top] = [Math.max(left, frame.left), Math.max(top, frame.top)];
    [right, bottom] = [Math.min(right, frame.right), Math.min(bottom, frame.bottom)];
  }
  return [left + across * (right - left), top + down * (bottom - top)];
}

/** Scrolls the element into view, and returns a point of the tab at which the mouse reaches it. */
function pointOn(element, spot) {
  const spots = spot ? [spot] : [CENTER, [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85]];
  const hitAt = ([x, y]) => element.getRootNode().elementFromPoint(x, y);
  const hits = (point) => element.contains(hitAt(point)) || hitAt(point)?.closest("label")?.control === element;
  const isClear = (point) => hits(point) && !isInnerControl(hitAt(point), element);
  const find = () => {
    const first = (element.localName === "area" ? [areaPoint(element)] : spots.map((share) => spotOn(element, share))).find(hits);
    return !first || spot || isClear(first) ? first : pointAlong(element, isClear) ?? first;
  };
  const box = element.localName === "area" ? imageOf(element) : element;
  if (!find() || element.ownerDocument !== rootWindow().document) box.scrollIntoView({ block: "center", behavior: "instant" });
  let [x, y] = find() ?? pointAlong(element, hits) ?? spotOn(element, spots[0]);
  for (let view = element.ownerDocument.defaultView; view.frameElement; view = view.parent) {
    const [left, top] = contentCorner(view.frameElement);
    [x, y] = [x + left, y + top];
  }
  return [x, y];
}

/** Sets a picker's value, or says which input the field needs: "click", "file", "editor", "keys" or "type". */
function prepare(element, value) {
  const control = element.control ?? element;
  if (/checkbox|radio/.test(control.type)) return control.checked === meansYes(value) ? "" : "click";
  if (control.type === "file") return "file";
  if (control.editContext || !(control.type || control.isContentEditable)) return "editor";
  control.focus();
  if (!/select|range|color|date|time|month|week/.test(control.type)) {
    if (control.select) control.select();
    else control.ownerDocument.getSelection().selectAllChildren(control);
    return wantsKeys(control, value) ? "keys" : "type";
  }
  const option = [...(control.options ?? [])].find((choice) => choice.value === value || choice.label === value);
  if (control.options && value && !option) return "no option";
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(control), "value").set.call(control, option?.value ?? value);
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
  return "";
}

const mouseEvent = (type, [x, y], button = "none", clickCount = 0) => ({ type: `mouse${type}`, x, y, button, clickCount });

function clickAt(point, counts = [1], button = "left") {
  const clicks = counts.flatMap((count) => ["Pressed", "Released"].map((type) => mouseEvent(type, point, button, count)));
  return ["mouse", mouseEvent("Moved", point), ...clicks];
}

function dragBetween(start, end) {
  const moves = [0.1, 0.5, 0.9, 1, 1].map((share) => mouseEvent("Moved", start.map((from, axis) => from + share * (end[axis] - from)), "left"));
  return [...clickAt(start).slice(0, -1), ...moves, mouseEvent("Released", end, "left", 1)];
}

/** Performs a gesture of shared_gestures.js with this file's inputs. */
function* withInputs(gesture) {
  let { done, value } = gesture.next();
  for (; !done; { done, value } = gesture.next()) {
    const [kind, element, argument] = value;
    if (kind === "type") yield* GESTURES.fillPlainly(element, argument);
    else if (kind === "click") yield clickAt(pointOn(element), [1, 2].slice(0, argument ?? 1));
    else if (kind !== "hold") yield value;
    else {
      const [, ...events] = clickAt(pointOn(element));
      yield* [["mouse", ...events.slice(0, 2)], ["wait", argument], ["mouse", events[2]]];
    }
  }
  return value;
}

const GESTURES = {
  ...Object.fromEntries(Object.entries(SHARED_GESTURES).map(([name, gesture]) => [name, (...given) => withInputs(gesture(...given))])),

  *click(element, times = 1, button = "left") {
    if (isForScreenReaders(element)) return element.click();
    if (times && element.matches(DISABLED)) yield ["blocked", "is disabled"];
    const point = pointOn(element), hit = document.elementFromPoint(...point);
    const canBeCovered = element.getRootNode() === document && isVisible(element, STRICTLY);
    const isCovered = hit && !element.contains(hit) && !hit.contains(element) && hit.closest("label")?.control !== element;
    yield canBeCovered && isCovered ? ["blocked", "is covered by another element"] : clickAt(point, [1, 2].slice(0, times), button);
  },

  *fill(element, value) {
    if ((element.control ?? element).matches(":disabled")) yield ["blocked", "is disabled"];
    const gesture = specialFill(element, value);
    if (!gesture) return yield* GESTURES.fillPlainly(element, value);
    pointOn(element);
    yield* GESTURES.uncover(element);
    if ((yield* withInputs(gesture)) === false) yield ["blocked", "does not have the option"];
  },

  *fillPlainly(element, value) {
    const field = element.control ?? element;
    const how = prepare(element, value), lastKey = /[ -~]?$/.exec(value)[0];
    if (how === "no option") yield ["blocked", "does not have the option"];
    if (how === "file") yield ["upload"];
    if (how === "click" || how === "editor") yield clickAt(pointOn(element));
    if (how === "editor") yield ["press", /^Mac/.test(navigator.platform) ? "Meta+a" : "Control+a"];
    if (how === "type" || how === "editor") {
      // The last character is a real key press, since the app may listen for one.
      if (value !== lastKey) yield ["insert", value.slice(0, value.length - lastKey.length)];
      if (lastKey || !value) yield ["press", lastKey || "Backspace"];
    }
    // An input mask builds its value from key presses.
    if (how === "keys" || (how === "type" && field.isConnected && hasLostKeys(field, value))) {
      field.select();
      yield ["press", ...Array.from(field.value, () => "Backspace"), ...value];
    }
  },

  *enter(field) {
    field.focus();
    yield ["press", "Enter"];
  },

  /** Sends a form, by a click on its button or by Enter in one of its fields. */
  *submit(element) {
    yield* GESTURES.uncover(element);
    if (!element.matches("input:not([type=submit], [type=image], [type=button])")) return yield* GESTURES.click(element);
    if (element.form?.querySelector("button:not([type]), [type=submit]")?.matches(DISABLED)) yield ["blocked", "is in a form whose button is disabled"];
    yield* GESTURES.enter(element);
  },

  *markDropTarget(target) {
    rootWindow().faultTest.dropTarget = target;
  },

  /** Only Playwright's mouse reliably starts HTML drag and drop. Selenium gets synthetic events. */
  *drag(source, isSynthetic) {
    const target = rootWindow().faultTest.dropTarget, dataTransfer = new DataTransfer();
    pointOn(target);
    if (!isSynthetic || source.getAttribute("draggable") !== "true") return yield dragBetween(pointOn(source), pointOn(target, DROP_SPOT));
    for (const [element, type] of [[source, "dragstart"], [target, "dragenter"], [target, "dragover"], [target, "drop"], [source, "dragend"]]) {
      const [clientX, clientY] = spotOn(element, DROP_SPOT);
      element.dispatchEvent(new DragEvent(type, { dataTransfer, clientX, clientY, bubbles: true, cancelable: true, composed: true }));
    }
  },

  *draw(surface, corners) {
    const shares = corners.match(/[\d.]+/g).map((percent) => percent / 100);
    yield dragBetween(pointOn(surface, shares.slice(0, 2)), pointOn(surface, shares.slice(2)));
  },

  /** Scrolls to the end, a screenful at a time. An area that cannot scroll gets the mouse wheel. */
  *scroll(area) {
    const box = area.localName === "html" ? area.ownerDocument.scrollingElement : area;
    const moves = ([right, down]) => {
      const { scrollLeft, scrollTop } = box;
      box.scrollBy({ left: 0.9 * right * box.clientWidth, top: 0.9 * down * box.clientHeight, behavior: "instant" });
      return box.scrollLeft !== scrollLeft || box.scrollTop !== scrollTop;
    };
    const direction = [[0, 1], [1, 0], ...(box === area ? [[0, -1]] : [])].find(moves);
    if (!direction) return yield ["mouse", { ...mouseEvent("Wheel", pointOn(area)), deltaX: 0, deltaY: innerHeight / 2 }];
    let screenfuls = 1;
    do yield ["settle"];
    while (screenfuls++ < MAX_SCREENFULS && moves(direction));
  },
};
