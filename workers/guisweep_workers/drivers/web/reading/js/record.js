// Tells the driver what a person or a program does on the page, through the binding `guisweepRecord`.

const SECRET_FIELD = "[type=password], [autocomplete*=password], [autocomplete=one-time-code], [autocomplete^=cc-]";
const SCAN_SHARE = 0.03; // of the page's time, for scans that a program's input could do without
const MIN_DRAG = 10; // px

/** Whose script has called the running listener: "app", "program", or "" if the browser did. */
function caller() {
  const frames = (askProbe("stack") ?? "").split("\n    at ").slice(1);
  const frame = frames.find((line) => !/guisweep-page-script:|^\S+ \(<anonymous>\)$/.test(line));
  if (frame === undefined) return "";
  // A program's code is evaluated without a URL. What the app evaluates names its source, or its caller's.
  const isEvaluated = /<anonymous>:\d+:\d+\)?$/.test(frame) && !frame.includes("://");
  return isEvaluated || /guisweep-page-script-of-tool:|\bpptr:/.test(frame) ? "program" : "app";
}

/** The widgets of the last scan. A program may act a hundred times a second, too often to scan each time. */
class RecentScan {
  latest = null;
  isStale = true; // an action was taken since
  #excluded;
  #onScan;
  #widgets = new Map(); // by element
  #known = new WeakSet();
  #changes = 0;
  #affordableAt = 0;

  constructor(excluded, onScan) {
    this.#excluded = excluded;
    this.#onScan = onScan;
  }

  get isCurrent() {
    return !this.isStale && this.#changes === seen.changes && this.latest.url === location.href;
  }

  refresh() {
    const began = now(), shown = [];
    const status = performance.getEntriesByType("navigation")[0]?.responseStatus ?? 0;
    this.latest = { ...scanPage(this.#excluded, shown), url: location.href, status };
    const locators = new Map([...scanned].map(([locator, element]) => [element, locator]));
    for (const widget of scannedWidgets) widget.target = locators.get(widget.element);
    this.#widgets = new Map(scannedWidgets.map((widget) => [widget.element, widget]));
    this.#known = new WeakSet(shown);
    this.isStale = false;
    this.#changes = seen.changes;
    this.#affordableAt = began + (now() - began) / SCAN_SHARE;
    this.#onScan();
  }

  refreshIfAffordable() {
    if (!this.isCurrent && now() >= this.#affordableAt) this.refresh();
  }

  /** The widgets that input on an element may reach, the likeliest first. */
  near(element) {
    return [...standingFor(element)].flatMap((near) => this.#widgets.get(near) ?? []);
  }

  /** Like `near`, after a new scan if the last one cannot name the element. Real input always gets a current one. */
  around(element, isReal) {
    this.refreshIfAffordable();
    const widget = this.near(element).find(({ usable }) => usable);
    const isNew = !this.#known.has(element) && isShown(element);
    if (isNew || (!this.isCurrent && (isReal || (widget && locate(widget.target) !== widget.element)))) this.refresh();
    this.#known.add(element);
    return this.near(element);
  }
}

let restingScan = () => null;

/**
 * Starts to record. `program` is given if the input comes from one. It has the `excluded` locators,
 * and the `triggers`, which are locators that each action's element is compared with.
 */
function record(program = null) {
  if (window !== top) return;
  const heard = new WeakSet(), secrets = new WeakSet(), values = new WeakMap();
  const scan = new RecentScan(program?.excluded ?? [], () => scannedRoots.forEach(listen));
  let told = null, pressed = null, hovered = null, actedOn = null, formSender = "", wasReal = true;

  function tell(event) {
    const isNews = program && scan.latest?.url === location.href && (scan.latest.rows !== told?.rows || scan.latest.url !== told.url);
    // The binding may be missing in a tab that is only open for a moment.
    globalThis.guisweepRecord?.(JSON.stringify({ ...event, url: location.href, scan: isNews ? (told = scan.latest) : undefined }));
  }

  function act(kind, widget, details) {
    // A program may send its input from a script. The app's scripts do so too, and a replay repeats that.
    if (program && caller() === "app") return;
    const fits = widget?.element ? program?.triggers.filter((locator) => everyMatch(locator).some((around) => isWithin(widget.element, around))) : [];
    tell({ kind, target: widget?.target, fits, ...details });
    actedOn = widget?.element;
    wasReal = window.event?.isTrusted ?? true;
    scan.isStale = true;
    if (program) beginAction();
  }

  const targetOf = (event) => event.composedPath()[0];
  const offers = (widget, verb) => Boolean(widget?.verbs.includes(verb));

  /** The widget that an event is on. Its locator is taken before the page can change. */
  function widgetOf(event, isReal = event.isTrusted) {
    if (targetOf(event).nodeType !== Node.ELEMENT_NODE) return undefined;
    if (!program) scan.refresh();
    const near = scan.around(targetOf(event), isReal);
    // The scan may have missed a listener, so a program's real input counts on any widget.
    return near.find(({ usable }) => usable) ?? (program && isReal ? near[0] : undefined);
  }

  function fieldOfEvent(event) {
    const element = targetOf(event);
    if (element.matches?.(SECRET_FIELD)) secrets.add(element); // A page may show it in the clear later.
    const isSame = actedOn?.isConnected && (actedOn === element || actedOn.control === element);
    const field = (isSame && scan.near(actedOn)[0]) || widgetOf(event);
    return field?.control ? field : undefined;
  }

  function click(widget) {
    if (widget && (!widget.control || (widget.control.readOnly && offers(widget, "click")))) act("click", widget, { submits: offers(widget, "submit") });
  }

  function release({ clientX: x, clientY: y, view }) {
    const { widget, from } = pressed ?? {};
    pressed = null;
    if (!widget || Math.hypot(x - from.x, y - from.y) < MIN_DRAG) return;
    if (offers(widget, "draw")) {
      const { left, top, width, height } = boxOf(widget.element);
      const percent = (distance, size) => Math.min(Math.max(Math.round((100 * distance) / size), 0), 100);
      const spots = [from, { x, y }].map((point) => `${percent(point.x - left, width)},${percent(point.y - top, height)}`);
      return act("draw", widget, { value: spots.join(" ") });
    }
    const below = (view ?? window).document.elementsFromPoint(x, y).flatMap((element) => scan.near(element));
    const onto = below.find(({ drops, element }) => drops && element !== widget.element);
    if (onto && offers(widget, "drag")) act("drag", widget, { value: onto.target });
  }

  function fill(event) {
    const element = targetOf(event), field = fieldOfEvent(event);
    if (!field) return;
    const { control } = field, value = isToggle(control) ? String(control.checked) : element.value ?? element.innerText;
    // A script's `change` may repeat its `input`, or may be all that it sends.
    if (event.type === "change" && values.get(element) === value) return;
    values.set(element, value);
    if (isToggle(control)) act("toggle", field, { value });
    else if (control.type === "file") act("upload", field, { value: control.files[0]?.name ?? "" });
    else if (secrets.has(element)) act("secret", field, { value: program ? value : undefined });
    else act(control.localName === "select" ? "select" : "type", field, { value });
  }

  function press(event) {
    if (event.key === "Escape" || event.keyCode === 27) return act("escape");
    const element = targetOf(event), isInField = element.nodeType === Node.ELEMENT_NODE && takesText(element);
    const key = event.key ? keyNamed(event.key) : keyNumbered(event.keyCode), isSymbol = /^[^a-z]$/.test(key);
    const held = { Alt: event.altKey, Control: event.ctrlKey, Meta: event.metaKey, Shift: event.shiftKey && !isSymbol };
    const chord = chordOf(MODIFIERS.filter((name) => held[name]), key);
    if (!chord) return;
    if (chord === "Enter" && !event.isComposing && element.localName === "input" && isInField) {
      const field = fieldOfEvent(event);
      // Only a real key submits a form.
      if (field && (event.isTrusted || offers(field, "enter"))) act("enter", field, { submits: event.isTrusted && Boolean(field.form) });
    } else if (!isInField || /^(Control|Alt|Meta)\+/.test(chord)) {
      scan.refreshIfAffordable();
      const isShortcut = scan.latest.shortcuts.some(([keys]) => keys.split(" ").includes(chord));
      const isClick = /^(Enter|Space)$/.test(chord) && element.matches?.("a, button, input, summary");
      if (!isClick && (isShortcut || (program && event.isTrusted && !isInField))) act("key", { target: chord });
    }
  }

  const handlers = {
    // The step begins with the press, since a listener for that may already fail or change the page.
    pointerdown(event) {
      const widget = event.isTrusted ? widgetOf(event) : undefined;
      pressed = widget && { widget, from: { x: event.clientX, y: event.clientY } };
      if (event.button === 0) click(widget);
    },
    pointerup: release,
    drop: release,
    mousedown(event) {
      const widget = event.isTrusted ? undefined : widgetOf(event);
      if (widget?.bits & DOWN && !(widget.bits & CLICK) && !isNativelyClickable(widget.element)) click(widget);
    },
    click(event) {
      // Enter in a field clicks its form's button, and the step for that key is there already.
      const isByKey = !event.detail && focusedElement() === targetOf(event);
      if (!event.isTrusted || isByKey) click(widgetOf(event));
    },
    dblclick(event) {
      const widget = widgetOf(event);
      if (widget && !widget.control && (event.isTrusted || offers(widget, "double_click"))) act("double_click", widget);
    },
    contextmenu(event) {
      const widget = event.isTrusted ? pressed?.widget : widgetOf(event);
      if (offers(widget, "right_click")) act("right_click", widget);
    },
    focusin: (event) => targetOf(event).matches?.(SECRET_FIELD) && secrets.add(targetOf(event)),
    input: fill,
    change: (event) => event.isTrusted || fill(event),
    keydown: press,
  };

  // A person's pointer crosses much that it does not mean, and a replay scrolls by itself.
  const handlersOfProgram = {
    mousemove: (event) => event.isTrusted && !event.buttons && hover(event),
    mouseover: (event) => event.isTrusted || hover(event),
    wheel(event) {
      const widget = targetOf(event).nodeType === Node.ELEMENT_NODE && scan.around(targetOf(event), false).find((near) => offers(near, "scroll"));
      if (widget || scan.latest?.scroll) act("scroll", widget || { target: "html" });
    },
    formdata: () => (formSender = caller()),
  };

  function hover(event) {
    const widget = widgetOf(event, false);
    if (offers(widget, "hover") && widget.element !== hovered) act("hover", widget);
    hovered = widget?.element;
  }

  function listen(root) {
    if (!root.defaultView || heard.has(root)) return;
    heard.add(root);
    for (const [type, handler] of Object.entries({ ...handlers, ...(program && handlersOfProgram) })) {
      root.defaultView.addEventListener(type, (event) => (program || event.isTrusted) && handler(event), { capture: true, passive: true });
    }
  }

  /** Whether a navigation is a step of its own, and not the effect of one. */
  function isStep({ navigationType, userInitiated, sourceElement, destination }) {
    if (navigationType === "traverse") return userInitiated || (program && caller() !== "app");
    if (!program || (sourceElement && actedOn && (isWithin(actedOn, sourceElement) || actedOn.form === sourceElement || actedOn.form === sourceElement.form))) return false;
    const by = caller() || (sourceElement ? formSender : "");
    return by === "program" || (!by && !sourceElement && destination.sameDocument);
  }

  let changesAtLastCall = -1;
  /** Reports the page's widgets once it has stopped changing, and says whether it has. */
  restingScan = () => {
    const hasChanged = changesAtLastCall !== seen.changes;
    changesAtLastCall = seen.changes;
    if (hasChanged || document.readyState === "loading" || askProbe("status")?.[0]) return false;
    // The next real input would need this scan anyway.
    if (wasReal && !scan.isCurrent) scan.refresh();
    scan.refreshIfAffordable();
    if (scan.isCurrent) tell({ kind: "resting" });
    return scan.isCurrent;
  };

  listen(document);
  addEventListener("load", ({ target }) => target === document && rootsOf().forEach(listen), true);
  document.addEventListener("load", ({ target }) => target.contentDocument && listen(target.contentDocument), true);
  // A page hears of each navigation that it begins, and not of a URL that is opened from outside.
  navigation.addEventListener("navigate", (event) => {
    const { destination, navigationType } = event, isOwnStep = isStep(event);
    const goesBack = isOwnStep && navigationType === "traverse" && destination.index < navigation.currentEntry.index;
    formSender = "";
    if (goesBack) act("back", { target: destination.sameDocument ? "" : destination.url });
    else if (isOwnStep && destination.sameDocument) act("goto", { target: destination.url });
    if (!destination.sameDocument && !isOwnStep) tell({ kind: "leaving", target: destination.url });
  });
  navigation.addEventListener("currententrychange", () => tell({ kind: "arrived" }));
  tell({ kind: "arrived", is_new: true });
}
