// The functions that the driver calls. Arguments and results are plain data.

let wasCalled = false;
const givenScripts = new WeakSet();
const loadedAddressOf = (doc) => doc.defaultView.performance.getEntriesByType("navigation")[0]?.name ?? doc.URL;

function firstThatThrows(values, use) {
  for (const value of values) {
    try {
      use(value);
    } catch {
      return value;
    }
  }
  return null;
}

const api = {
  async settle({ limit, frames, endless }) {
    askProbe("endless", endless);
    watchDocument(document);
    // What is under the pointer is looked up in the frame after a layout, so that is done now.
    if (hasHoverMenus) boxOf(document.documentElement);
    // A sandboxed document runs no task, so waiting there would never end.
    if (origin !== "null") await settle(limit, Math.max(frames, scrolled ? 2 : hasHoverMenus ? 1 : 0), scannedRoots);
    scrolled = false;
  },

  async observe(options) {
    const { excluded, endless, sheets } = options;
    Object.assign(revealsByFile, sheets);
    await api.settle(options);
    const scan = scanPage(excluded), slow = askProbe("slow") ?? [];
    if (foreignFrames.length) scan.rows = [scan.rows, ...(await rowsOfForeignFrames(options))].filter(Boolean).join("\n");
    return { url: location.href, endless: askProbe("endless", []) ?? endless, sheets: newlyRead.splice(0), ...scan, slow, busy: slow.length > 0 && looksBusy(scannedWidgets) };
  },

  ...descriptions,
  record,
  restingScan: () => restingScan(),
  begin: beginAction,
  beginGesture,
  nextInput,
  slowTimers: () => askProbe("slow"),
  awaitSlow: (keys) => askProbe("awaitSlow", keys),
  element: elementAt,
  exists: (locator) => elementAt(locator) !== null,
  point: (locator) => pointAt(elementAt(locator)),
  spots: (locator, spots) => spotsOn(elementAt(locator), spots),
  dragPath: (source, target) => dragPath(elementAt(source), elementAt(target)),
  fillPlan: (locator, value) => fillPlan(elementAt(locator), value, locator.endsWith(PART)),
  ensureValue: (locator, value, untouched) => ensureValue(elementAt(locator), value, untouched),
  wheelPlan: (locator) => elementAt(locator) && wheelPlan(elementAt(locator)),
  scrollOn: (locator, direction) => elementAt(locator) && scrollOn(elementAt(locator), direction),
  hasGrown: (locator) => elementAt(locator) && hasGrown(elementAt(locator)),
  kinds: () => [...new Set(scannedWidgets.filter(({ usable }) => usable).map(kindOf))],
  hasLostKeys: (locator, text) => Boolean(elementAt(locator)) && hasLostKeys(elementAt(locator), text),
  isBlocked: (locator) => Boolean(elementAt(locator)) && isBlocked(elementAt(locator)),
  readyForKeys,
  markup: (locators) => locators.map((locator) => (scanned.has(locator) ? markupOf(scanned.get(locator)) : null)),
  identify,
  sendRequest,
  userAction,
  touchesExcluded,
  fence,
  optionValue: (locator, choice) => optionValue(elementAt(locator), choice),
  labelled: labelledElements,
  isField: (locator) => Boolean(elementAt(locator) && controlOf(elementAt(locator))),

  /** Whether the browser has begun a drag of its own since the last call. */
  takeNativeDrag() {
    const event = seen.dragStart;
    seen.dragStart = null;
    return event?.defaultPrevented === false;
  },

  focus(locator) {
    const element = elementAt(locator);
    if (!pointAt(element)) return false;
    (controlOf(element) ?? element).focus();
    return true;
  },

  /** An editor reads the selection only with a frame, and may put its own back after the focus. */
  async selectText(locator, isSelected) {
    const editor = elementAt(locator);
    if (editor && !isSelected) {
      await settle(LONGEST_ANIMATION, 0, []);
      editor.ownerDocument.getSelection().selectAllChildren(editor);
    }
    await settle(LONGEST_ANIMATION, 2, []);
  },

  /** Clicks a button that no pointer can reach, as a screen reader does. */
  activate(locator) {
    const element = elementAt(locator), isMeant = Boolean(element) && isForScreenReaders(element);
    if (isMeant) element.click();
    return isMeant;
  },

  /** The inline scripts and attribute handlers that no earlier call has returned, for coverage. */
  inlineScripts() {
    const documents = new Set([document, ...scannedRoots.filter((root) => root.defaultView)]);
    const isFresh = (script) => !givenScripts.has(script) && !script.src && /^(|module|.*script)$/i.test(script.type);
    const fresh = [...documents].flatMap((doc) => [...doc.scripts].filter(isFresh));
    for (const script of fresh) givenScripts.add(script);
    const handlers = freshHandlerAttributes.splice(0).filter(({ ownerDocument }) => ownerDocument.defaultView);
    return [...fresh, ...handlers].map(({ ownerDocument, text }) => [loadedAddressOf(ownerDocument), text.length, text]);
  },

  /** What the input of a file chooser accepts, or null if that input is a widget or is excluded. */
  chooser: (input) => ([...scanned.values()].includes(input) || (input.isConnected && isExcluded(input)) ? null : input.accept),

  /** Puts text into a field in one go. False for an editor, which needs `beforeinput` and so keys. */
  insertText(text) {
    const field = focusedElement();
    return Boolean(field?.matches("input, textarea")) && field.ownerDocument.execCommand("insertText", false, text);
  },

  /** The first of these locators that is invalid, or null. */
  firstInvalid: (locators) => firstThatThrows(locators, locate),

  /** The first of these texts that is an invalid /regular expression/, or null. */
  firstBadPattern: (texts) => firstThatThrows(texts, (text) => matchIn("", text)),

  /** The entry point of every call, so that an action's first call can also mark its beginning. */
  call(name, args, beginsAction) {
    // A document's first call comes after the action that loads it, and must wait for the loading.
    if (beginsAction && wasCalled) beginAction(), foreignFrames.forEach((frame) => callInFrame(frame, "begin", []));
    wasCalled = true;
    const frame = name !== "firstInvalid" && name !== "markup" && frameOfCall(args);
    return frame ? callInFrame(frame, name, args) : api[name](...args);
  },
};

watchDocument(document);
globalThis.__guisweep = api;
if (window === top) acceptFrames();
if (isForeignFrame) greetTop((name, args, where) => ((placement = where), api[name](...args)));
