// Lets the top frame and a frame of another origin call each other. Exported tests embed this file.

const GREETING = "guisweep-frame";
const BRIDGE_TIMEOUT = 2000; // ms

class Bridge {
  #port;
  #waiting = new Map();
  #count = 0;

  /** `answer` takes the other side's calls. `origin` is that side's. */
  constructor(port, answer, origin = "") {
    this.#port = port;
    this.origin = origin;
    port.onmessage = async ({ data }) => {
      const [id, isReply, content] = JSON.parse(data);
      if (isReply) return this.#waiting.get(id)?.(content);
      const result = await (async () => answer(...content))().catch(() => null);
      port.postMessage(JSON.stringify([id, true, result]));
    };
  }

  /** The result is null if the other side fails, is gone or is too slow. */
  call(content, limit = BRIDGE_TIMEOUT) {
    const id = ++this.#count;
    return new Promise((resolve) => {
      this.#waiting.set(id, resolve);
      setTimeout(resolve, limit, null);
      this.#port.postMessage(JSON.stringify([id, false, content]));
    }).finally(() => this.#waiting.delete(id));
  }

  close() {
    for (const resolve of this.#waiting.values()) resolve(null);
  }
}

/** In the top frame, takes the frames' greetings, which the page never sees. `answer` gets a frame's window first. */
function acceptFrames(answer = () => null) {
  addEventListener("message", (event) => {
    const { data, ports: [port], source, origin } = event;
    if (data !== GREETING || !port) return;
    event.stopImmediatePropagation();
    for (const [view, bridge] of bridges) if (view === source || view.closed) bridge.close(), bridges.delete(view);
    if (source) bridges.set(source, new Bridge(port, (...content) => answer(source, ...content), origin));
  }, true);
}

const isForeignFrame = Boolean(globalThis.document) && window !== top && !window.frameElement && origin !== "null";

function greetTop(answer) {
  const { port1, port2 } = new MessageChannel();
  top.postMessage(GREETING, "*", [port2]);
  return new Bridge(port1, answer);
}

/** The frame of another origin that a locator leads into, with the part of the locator that finds it. */
function foreignFrameAt(locator) {
  for (const { index } of bridges.size ? locator.matchAll(/ >>> /g) : []) {
    const prefix = locator.slice(0, index + " >>> ".length), element = locate(prefix);
    if (bridges.has(element?.contentWindow)) return { element, prefix };
  }
  return null;
}

/** Where a frame's content begins, in the document around it. */
function contentCorner(frame) {
  const { left, top } = boxOf(frame), { paddingLeft, paddingTop } = getComputedStyle(frame);
  return [left + frame.clientLeft + parseFloat(paddingLeft), top + frame.clientTop + parseFloat(paddingTop)];
}
