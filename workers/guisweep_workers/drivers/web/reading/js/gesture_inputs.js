// Hands the inputs of a shared gesture to the driver, one at a time.

/** After a gesture's locator, this names the element that its current input is for. */
const PART = " :part";
let gesture = null;
let gesturePart = null;

function beginGesture(locator, name, args) {
  const element = elementAt(locator);
  gesture = element && SHARED_GESTURES[name](element, ...args);
  return gesture ? nextInput() : ["done", false];
}

/** The next input, with PART in place of its element. A new document knows no gesture, and so ends it. */
function nextInput() {
  const { done, value } = gesture?.next() ?? { done: true };
  if (done) return (gesture = gesturePart = null), ["done", value ?? true];
  const [kind, target, ...rest] = value;
  if (!target?.nodeType) return value;
  gesturePart = target;
  return [kind, PART, ...rest];
}
