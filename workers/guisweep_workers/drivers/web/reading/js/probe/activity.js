// Knows whether the page is still working on the last action. Requests are watched from outside.

const LONGEST_TIMER = 500; // ms; covers debouncing, while longer timers mostly hide messages
const LONGEST_SLOW_TIMER = 3000; // The driver may choose to wait for these too.
const ENDLESS_AFTER = 700; // ms for which work may keep renewing itself before it counts as a loop
const LONGEST_LOAD = 1000; // for images and frames, once the document itself is there

/** What the page is doing. A job is something to wait for, and those of one key may be a loop. */
class Activity {
  inBackground = false; // running a callback that the last action did not cause
  endless = table();
  onIdle = null;
  #jobs = table();
  #slow = table();
  #since = table();
  #count = 0;

  beginAction() {
    this.#jobs = table();
    this.#slow = table();
    this.#since = table();
  }

  add(longest, key = "", isSlow = false) {
    if (this.inBackground || this.endless[key]) return null;
    if (key && !isSlow) this.#since[key] ??= { time: now(), turns: 0 };
    const job = { id: ++this.#count, key, until: now() + longest };
    return ((isSlow ? this.#slow : this.#jobs)[job.id] = job);
  }

  has(job) {
    return job !== null && job.id in this.#jobs;
  }

  countTurn(job) {
    const since = job && this.#since[job.key];
    if (since && ++since.turns >= 3 && now() - since.time > ENDLESS_AFTER) this.endless[job.key] = true;
  }

  end(job) {
    if (!job) return;
    delete this.#slow[job.id];
    if (this.has(job) && delete this.#jobs[job.id] && this.onIdle && !this.busy) this.onIdle();
  }

  get busy() {
    for (const id in this.#jobs) {
      const { until, key } = this.#jobs[id];
      if (until >= now() && !this.endless[key]) return true;
      delete this.#jobs[id];
    }
    return false;
  }

  /** The keys of the slow timers that the last action has left running. */
  get slowKeys() {
    const found = table();
    for (const id in this.#slow) if (this.#slow[id].until >= now()) found[this.#slow[id].key] = true;
    return keys(found);
  }

  awaitSlow(key) {
    for (const id in this.#slow) if (this.#slow[id].key === key) this.#jobs[id] = this.#slow[id];
  }
}

/** The frames of one origin share the top frame's records. */
const shared = (() => {
  const local = { activity: new Activity(), listeners: new WeakMap(), hearsAnimations: false };
  try {
    return (window !== top && top.__guisweepProbe?.shared) || local;
  } catch {
    return local;
  }
})();
const { activity } = shared;

const onFrame = requestAnimationFrame.bind(window);

function watchScheduler(start, cancel, repeats) {
  const jobs = table();
  function forget(id) {
    if (typeof id !== "number") return;
    activity.end(jobs[id]);
    delete jobs[id];
  }
  wrap(window, start, (schedule, _, args) => {
    const callback = args[0];
    followDocument();
    if (typeof callback !== "function") return apply(schedule, window, args);
    const delay = Number(args[1]) || 0;
    const isSlow = delay > LONGEST_TIMER;
    const longest = !repeats ? delay + LONGEST_TIMER : isSlow ? LONGEST_SLOW_TIMER + LONGEST_TIMER : 4 * LONGEST_TIMER;
    const job = delay > LONGEST_SLOW_TIMER ? null : activity.add(longest, `${start} ${delay} ${slice(sourceOf(callback), 0, 100)}`, isSlow);
    args[0] = function (...given) {
      activity.inBackground = !activity.has(job);
      activity.countTurn(job);
      try {
        return apply(callback, this, given);
      } finally {
        activity.inBackground = false;
        if (!repeats) forget(id);
      }
    };
    const id = apply(schedule, window, args);
    if (job) jobs[id] = job;
    return id;
  });
  for (const name of cancel) tap(window, name, (_, id) => forget(id));
}

watchScheduler("setTimeout", ["clearTimeout", "clearInterval"], false);
watchScheduler("setInterval", ["clearTimeout", "clearInterval"], true);
watchScheduler("requestAnimationFrame", ["cancelAnimationFrame"], false);

/** Makes the step wait, for at most `longest` ms, until the returned function is called. */
function hold(longest) {
  const job = activity.add(longest);
  return () => activity.end(job);
}

function awaitEvent(target, longest, ...types) {
  const end = hold(longest);
  for (let i = 0; i < types.length; i++) listen(target, types[i], end, { __proto__: null, once: true });
}

// An observer is first called just after the next frame, and may then load what is in view.
let awaitsFrame = false;
tap(IntersectionObserver.prototype, "observe", () => {
  if (awaitsFrame) return;
  awaitsFrame = true;
  const end = hold(LONGEST_REPLY);
  onFrame(() => ((awaitsFrame = false), later(end)));
});

tap(Worker.prototype, "postMessage", (worker) => awaitEvent(worker, LONGEST_REPLY, "message", "error"));
tap(IDBTransaction.prototype, "objectStore", (transaction) => awaitEvent(transaction, LONGEST_REPLY, "complete", "abort"));
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  tap(FileReader.prototype, name, (reader) => awaitEvent(reader, LONGEST_REPLY, "loadend"));
}
for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
  wrap(Response.prototype, name, (read, response, args) => {
    const job = activity.add(Infinity, `body ${exec(/^[^?]*/, `${response.url}`)[0]}`);
    const end = () => (activity.countTurn(job), activity.end(job));
    return then(apply(read, response, args), (body) => (end(), body), (error) => {
      end();
      throw error;
    });
  });
}

let followed = null;

/** A blank window is reused for the first page that it loads, and our listeners on it stop firing. */
function followDocument() {
  if (followed === document) return;
  followed = document;
  for (const type in firstListeners) unlisten(window, type, firstListeners[type], true);
  addFirstListeners();
  if (document.readyState !== "loading") return;
  awaitEvent(document, window === top ? Infinity : LONGEST_LOAD, "DOMContentLoaded");
  listen(document, "DOMContentLoaded", () => awaitEvent(window, LONGEST_LOAD, "load"));
}

followDocument();
