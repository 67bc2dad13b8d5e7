// Runs a gesture in the frame that has its element. The runtime only ever asks the top frame for the next input.

/** The outermost window that this one may use: the top one, or a frame of another origin. */
function rootWindow() {
  let view = window;
  while (view.frameElement) view = view.parent;
  return view;
}

let toTop = null;
let gesture = null;
let gestureFrame = null; // the window of the frame of another origin in which the gesture runs

function beginGesture(element, [name, ...values]) {
  if (!element) return ["blocked", "is not on the page"];
  return rootWindow().faultTest.takeGesture(GESTURES[name](element, ...values));
}

function takeGesture(begun) {
  [gesture, gestureFrame] = [begun, null];
  return toTop ? toTop.call([]) : nextInput();
}

/** The gesture's next input, or null if it has ended or its page has gone. */
async function nextInput() {
  if (!gestureFrame) return gesture?.next().value ?? null;
  const frame = rootsOf().flatMap((root) => [...root.querySelectorAll("iframe")]).find(({ contentWindow }) => contentWindow === gestureFrame);
  frame?.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  const input = frame && (await bridges.get(gestureFrame)?.call(["nextInput"]));
  if (input?.[0] !== "mouse") return input ?? null;
  const [left, top] = contentCorner(frame);
  return ["mouse", ...input.slice(1).map((event) => ({ ...event, x: event.x + left, y: event.y + top }))];
}

/** Makes a function of a locator run in the frame of another origin that the locator leads into, if any. */
const inItsFrame = (name, local) => (locator, ...rest) => {
  const frame = !locator.startsWith("@") && foreignFrameAt(locator);
  return frame ? bridges.get(frame.element.contentWindow).call([name, locator.slice(frame.prefix.length), ...rest]) : local(locator, ...rest);
};

function connectFrames() {
  if (window === top) acceptFrames((view) => ((gestureFrame = view), nextInput()));
  if (isForeignFrame) toTop = greetTop((name, ...given) => faultTest[name](...given));
}
