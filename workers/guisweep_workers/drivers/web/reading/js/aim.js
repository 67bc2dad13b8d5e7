// Scrolls to elements and focuses them, and finds the points for the driver's trusted input.

let scrolled = false;
let muted = false;

/** Keeps the first of a picker's two keys from the page's listeners. */
function swallowIfMuted(event) {
  if (muted) event.stopImmediatePropagation();
  if (event.type === "keyup") muted = false;
}

/** The element that the locator named in the last scan, even if its text has changed since. */
function elementAt(locator) {
  if (locator.endsWith(PART)) return gesturePart?.isConnected ? gesturePart : null;
  const known = scanned.get(locator);
  return known?.isConnected && known.ownerDocument.defaultView && isShown(known) ? known : locate(locator.slice(locator.startsWith(placement.prefix) ? placement.prefix.length : 0));
}

function bringIntoView(element) {
  element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  scrolled = true;
}

function pointAt(element) {
  if (element?.localName === "area") {
    const image = imageOf(element);
    if (image && !receives(element, areaPoint(element))) bringIntoView(image);
    return image ? inTopFrame(element, areaPoint(element)) : null;
  }
  const isClear = (point) => receives(element, point) && !isInnerControl(element.getRootNode().elementFromPoint(...point), element);
  const attempt = () => {
    const first = reachablePoint(element, element.getBoundingClientRect(), viewportOf(element.ownerDocument));
    const point = first && inTopFrame(element, isClear(first) ? first : pointAlong(element, isClear) ?? first);
    return point?.every((place, axis) => place >= 0 && place < (placement.size ?? [innerWidth, innerHeight])[axis]) ? point : null;
  };
  return element && (attempt() ?? (bringIntoView(element), attempt()));
}

/** Points within the part of an element that shows, given as shares of its width and height. */
function spotsOn(element, spots) {
  if (!pointAt(element)) return null;
  let box = overlap(element.getBoundingClientRect(), viewportOf(element.ownerDocument));
  for (let up = parentOf(element); up && up !== element.ownerDocument.body; up = parentOf(up)) {
    if (styleOf(up).overflow !== "visible") box = overlap(box, boxOf(up)) ?? box;
  }
  return spots.map((spot) => inTopFrame(element, spotIn(box, spot)));
}

/** Where a drag starts and ends. Both must show at once. */
function dragPath(source, target) {
  if (!source || !target || !pointAt(target)) return null;
  const start = pointAt(source);
  const end = overlap(target.getBoundingClientRect(), viewportOf(target.ownerDocument));
  return start && end && [start, inTopFrame(target, spotIn(end, [0.5, 0.6]))];
}

const optionFor = (select, value) =>
  [...select.options].find((option) => option.value === value) ?? [...select.options].find((option) => option.label === value);

/**
 * Says which trusted input gives a control its value. A picker is silently set one step away from
 * the value, so that one arrow key takes it there and the page sees one trusted change.
 */
function fillPlan(element, value, isPlain) {
  if (element && !isPlain && specialFill(element, value)) return isDisabled(compositeAt(element)?.core ?? element) || !(element.type === "file" || pointAt(compositeAt(element)?.face ?? element)) ? null : { gesture: true };
  const control = element && (element.localName === "label" ? element.control : controlOf(element));
  if (!control || isDisabled(control)) return null;
  if (control.type === "file") return { file: true, isForeign: isForeignFrame };
  if (isToggle(control)) {
    if (control.checked === meansYes(value)) return {};
    const point = pointAt(element);
    return point && { point };
  }
  if (standInOf(control)) return optionFor(control, value) ? { keys: [] } : null;
  // A field that a gesture has opened may be hidden behind its face, and has the focus already.
  const point = pointAt(element) ?? (isPlain && focusedElement() === element);
  if (!point) return null;
  if (concealedFields.has(control) || control.editContext) return { text: true, secret: false, editor: point };
  control.focus();
  if (control.localName === "select") return selectPlan(control, value);
  if (PICKER_TYPES.test(control.type)) return pickerPlan(control, value);
  if (!control.select) return { text: true, secret: false, editor: null };
  control.select();
  const mayBeMasked = Boolean(keyListeners.get(element)) && canBeKeyed(control, value);
  const byKeys = keyListeners.get(element) === "direct" && wantsKeys(control, value);
  return { text: true, secret: control.type === "password", mayBeMasked, byKeys, length: control.value?.length ?? 0 };
}

function selectPlan(select, value) {
  const options = [...select.options].filter((option) => !option.matches(":disabled") && !option.hidden);
  const option = optionFor(select, value);
  if (!option) return null;
  const at = options.indexOf(option);
  if (option.selected && !select.multiple) return {};
  // On macOS an arrow key opens the list instead.
  if (at < 0 || options.length < 2 || navigator.platform.startsWith("Mac")) return { keys: [] };
  select.selectedIndex = options[at ? at - 1 : 1].index;
  return { keys: [at ? "ArrowDown" : "ArrowUp"] };
}

function pickerPlan(control, value) {
  if (control.type === "color" || !value) return { keys: [] };
  control.value = value;
  const atLowest = control.type === "range" && control.valueAsNumber <= Number(control.min);
  muted = true;
  return { keys: atLowest ? ["ArrowUp", "ArrowDown"] : ["ArrowDown", "ArrowUp"] };
}

/** Where keys did not give a picker its value, sets it with synthetic events. */
function ensureValue(control, value, untouched) {
  muted = false;
  if (!control) return;
  const wanted = control.localName === "select" ? optionFor(control, value)?.value : value;
  if (wanted === undefined || (!untouched && (control.value === wanted || control.localName === "select"))) return;
  control.value = wanted;
  for (const type of ["input", "change"]) control.dispatchEvent(new Event(type, { bubbles: true }));
}

/** Whether the button that would send the element's form is disabled. */
function isBlocked(element) {
  const sender = controlOf(element) ? [...(element.form ? propertyOf(element.form, "elements") : [])].find(submits) : element;
  return Boolean(sender) && isDisabled(sender);
}
