// Knows whether the page is still working on the last action. Requests are watched from outside.

const LONGEST_TIMER = 500; // ms; covers debouncing, while longer timers mostly hide messages
const ENDLESS_AFTER = 700; // ms for which work may keep renewing itself before it counts as a loop
const LONGEST_ANIMATION = 1000;
const LONGEST_REPLY = 300; // from a socket or a worker, which may never send one
const LONGEST_LOAD = 1000; // for images and frames, once the document itself is there

const now = performance.now.bind(performance);
const later = setTimeout.bind(window);
const onFrame = requestAnimationFrame.bind(window);

class Activity {
  changes = 0;
  inBackground = false; // running a callback that the last action did not cause
  invalid = null; // the field at which the browser shows a validation message
  dragStart = null;
  endless = new Set();
  #jobs = new Set();
  #since = new Map();
  #wake = null;

  beginAction() {
    this.#jobs.clear();
    this.#since.clear();
    this.invalid = null;
  }

  /** Starts waiting for something. Jobs that share a `key` are turns of what may be a loop. */
  add(longest, key) {
    if (this.inBackground || this.endless.has(key)) return null;
    if (key && !this.#since.has(key)) this.#since.set(key, { time: now(), turns: 0 });
    const job = { key, until: now() + longest };
    this.#jobs.add(job);
    return job;
  }

  has(job) {
    return this.#jobs.has(job);
  }

  countTurn(job) {
    const since = this.#since.get(job?.key);
    if (since && ++since.turns >= 3 && now() - since.time > ENDLESS_AFTER) this.endless.add(job.key);
  }

  end(job) {
    if (this.#jobs.delete(job) && !this.#jobs.size) this.#wake?.();
  }

  get busy() {
    for (const job of this.#jobs) if (job.until < now() || this.endless.has(job.key)) this.#jobs.delete(job);
    return this.#jobs.size > 0;
  }

  pause() {
    return new Promise((resolve) => later((this.#wake = resolve), 20));
  }
}

/** The frames of one origin share the top frame's record. */
const activity = (() => {
  try {
    return (window !== top && top.__guisweep?.activity) || new Activity();
  } catch {
    return new Activity();
  }
})();

function watchScheduler(start, cancel, repeats) {
  const jobs = new Map();
  window[start] = new Proxy(window[start], {
    apply(schedule, _, [callback, ...rest]) {
      if (typeof callback !== "function") return schedule.call(window, callback, ...rest);
      const delay = Number(rest[0]) || 0;
      const source = () => Function.prototype.toString.call(callback).slice(0, 100);
      const longest = repeats ? 4 * LONGEST_TIMER : delay + LONGEST_TIMER;
      const job = delay <= LONGEST_TIMER ? activity.add(longest, `${start} ${delay} ${source()}`) : null;
      const id = schedule.call(window, function (...args) {
        activity.inBackground = !activity.has(job);
        activity.countTurn(job);
        try {
          return callback.apply(this, args);
        } finally {
          activity.inBackground = false;
          if (!repeats) forget(id);
        }
      }, ...rest);
      if (job) jobs.set(id, job);
      return id;
    },
  });
  function forget(id) {
    activity.end(jobs.get(id));
    jobs.delete(id);
  }
  for (const name of cancel) tap(window, name, (_, id) => forget(id));
}

watchScheduler("setTimeout", ["clearTimeout", "clearInterval"], false);
watchScheduler("setInterval", ["clearTimeout", "clearInterval"], true);
watchScheduler("requestAnimationFrame", ["cancelAnimationFrame"], false);

function awaitEvent(target, types, longest) {
  const job = activity.add(longest);
  if (job) for (const type of types) listen(target, type, () => activity.end(job), { once: true });
}

tap(WebSocket.prototype, "send", (socket) => awaitEvent(socket, ["message"], LONGEST_REPLY));
tap(Worker.prototype, "postMessage", (worker) => awaitEvent(worker, ["message"], LONGEST_REPLY));
tap(IDBTransaction.prototype, "objectStore", (t) => awaitEvent(t, ["complete", "abort"], LONGEST_REPLY));
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  tap(FileReader.prototype, name, (reader) => awaitEvent(reader, ["loadend"], LONGEST_REPLY));
}
for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
  Response.prototype[name] = new Proxy(Response.prototype[name], {
    apply(read, response, args) {
      const job = activity.add(Infinity, `body ${response.url?.split("?")[0]}`);
      return Reflect.apply(read, response, args).finally(() => (activity.countTurn(job), activity.end(job)));
    },
  });
}
if (document.readyState === "loading") {
  awaitEvent(document, ["DOMContentLoaded"], window === top ? Infinity : LONGEST_LOAD);
  listen(document, "DOMContentLoaded", () => awaitEvent(window, ["load"], LONGEST_LOAD));
}

new MutationObserver(() => activity.changes++).observe(document, {
  subtree: true, childList: true, attributes: true, characterData: true,
});
listen(window, "invalid", (event) => (activity.invalid ??= event.target), true);
listen(window, "dragstart", (event) => (activity.dragStart = event), true);

// While an alert shows, the browser drops input. It asks nothing, so nothing is lost with it.
window.alert = () => {};

// Each of these would open a window of the browser's own that nobody closes.
window.print = () => {};
if (window.navigation) {
  listen(navigation, "navigate", (event) => {
    if (!/^(https?|blob|about|data):/.test(event.destination.url) && event.cancelable) event.preventDefault();
  });
}

const turns = new MessageChannel();
const waitingForTurn = [];
turns.port1.onmessage = () => waitingForTurn.shift()();

/** Lets every task that is already queued run. Unlike a timer, this has no least delay. */
function turn() {
  return new Promise((resolve) => {
    waitingForTurn.push(resolve);
    turns.port2.postMessage(null);
  });
}

const frame = () => new Promise((resolve) => (onFrame(resolve), later(resolve, 100)));

/** Jumps to the end of short animations, where waiting for them would only cost time. */
function finishAnimations(roots) {
  const short = roots.flatMap((root) => root.getAnimations()).filter((animation) => {
    const end = animation.effect?.getComputedTiming().endTime;
    return animation.playState === "running" && animation.playbackRate > 0 && end <= LONGEST_ANIMATION;
  });
  for (const animation of short) animation.finish();
  return short.length > 0;
}

/** Waits until nothing is scheduled and the DOM has stopped changing, or for `limit` ms. */
async function settle(limit, frames, roots) {
  const deadline = now() + limit;
  for (let i = 0; i < frames; i++) await frame();
  for (let restless = 0; now() < deadline && restless < 20; ) {
    const changes = activity.changes;
    await turn();
    await turn();
    if (activity.busy) await activity.pause();
    else if (finishAnimations(roots) && hearsAnimations) (restless += 5), await frame();
    else if (changes === activity.changes) return;
    else restless++;
  }
}
