// Replies to the page script. The two worlds share only the DOM, so they exchange events that hold JSON.

const dispatch = uncurry(EventTarget.prototype.dispatchEvent);
const detailOf = getterOf(CustomEvent.prototype, "detail");
const pathOf = uncurry(Event.prototype.composedPath);
const say = (type, detail) => dispatch(document, new CustomEvent(type, { __proto__: null, detail }));
const wake = () => ((activity.onIdle = null), say("guisweep-idle", ""));

const queries = {
  handlers: listHandlers,
  begin: () => activity.beginAction(),
  stack: () => stringify(String(new Error().stack)),
  slow: () => apply(json, null, activity.slowKeys),

  awaitSlow(_, chosen) {
    for (let i = 0; i < chosen.length; i++) activity.awaitSlow(chosen[i]);
  },

  /** Takes the loops that earlier documents have shown, and gives all that are known. */
  endless(_, known) {
    for (let i = 0; i < known.length; i++) activity.endless[known[i]] = true;
    return apply(json, null, keys(activity.endless));
  },

  status() {
    const { busy } = activity;
    activity.onIdle = busy ? wake : null;
    return json(busy, shared.hearsAnimations);
  },
};

listenFirst("guisweep-question", (event) => {
  const question = parse(detailOf(event));
  say("guisweep-reply", queries[question[0]](pathOf(event)[0], question[1]) ?? "null");
});

defineProperty(window, "__guisweepProbe", { value: { shared } });
