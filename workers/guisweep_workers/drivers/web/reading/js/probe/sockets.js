// Waits for a WebSocket to join and to reply, and reports the server's errors that come over it.

const LONGEST_JOIN = 2000; // ms, to open and for the reply to each of the first messages
const JOINING = 1000; // ms after opening, in which a message counts as one of the first
const BURST_GAP = 60; // ms between the messages that make up one reply
const LATEST_ERROR = 5000; // ms after a request; a later text is data, as a log viewer's is
const socketUrlOf = getterOf(WebSocket.prototype, "url");
const dataOf = getterOf(MessageEvent.prototype, "data");
const closeCodeOf = getterOf(CloseEvent.prototype, "code"), closeReasonOf = getterOf(CloseEvent.prototype, "reason");
const sockets = new WeakMap();

/** Makes the step wait for the socket's next event. If that never comes, no later step waits for it. */
function awaitSocket(state, longest, key = "") {
  const job = activity.add(longest, key);
  state.waits[state.waits.length] = job;
  if (key) later(() => job && !job.hasEnded && (activity.endless[key] = true), 0.95 * longest);
}

function endWaits(state) {
  const { waits } = state;
  state.waits = [];
  for (let i = 0; i < waits.length; i++) if (waits[i]) (waits[i].hasEnded = true), activity.end(waits[i]);
}

tapConstructor("WebSocket", (socket) => {
  const url = socketUrlOf(socket), path = exec(/^\w+:\/\/[^/]*([^?\d]*)/, url)[1];
  const state = { __proto__: null, url, path, waits: [], openedAt: 0, sentAt: -Infinity, repliedAt: 0, sendsBursts: false };
  remember(sockets, socket, state);
  awaitSocket(state, LONGEST_JOIN, `open ${path}`);
  listen(socket, "open", () => ((state.openedAt = now()), endWaits(state)));
  listen(socket, "close", (event) => {
    if (closeCodeOf(event) === INTERNAL_ERROR) tell("socketError", url, INTERNAL_ERROR, closeReasonOf(event));
    endWaits(state);
  });
  listen(socket, "message", (event) => {
    const data = dataOf(event), age = now() - state.sentAt;
    const isSuspect = age < LATEST_ERROR && typeof data === "string" && data.length <= MAX_BODY && (exec(EXCEPTION_SIGN, data) || exec(ERROR_SIGN, data));
    if (isSuspect) tell("socketError", url, 0, data);
    state.sendsBursts ||= state.repliedAt > state.sentAt && age < JOINING && now() - state.repliedAt < LONGEST_REPLY;
    state.repliedAt = now();
    if (state.sendsBursts && age < JOINING) activity.add(BURST_GAP);
    endWaits(state);
  });
});

tap(WebSocket.prototype, "send", (socket) => {
  const state = recall(sockets, socket);
  if (!state || activity.inBackground) return;
  state.sentAt = now();
  tell("socketUse", state.url);
  if (now() - state.openedAt < JOINING) awaitSocket(state, LONGEST_JOIN, `join ${state.path}`);
  awaitSocket(state, LONGEST_REPLY);
});
