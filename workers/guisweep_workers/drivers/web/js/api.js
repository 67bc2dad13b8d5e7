// What the driver calls. Arguments and results are plain data.

let wasCalled = false;

const api = {
  activity,
  swallows,

  async observe({ limit, frames, excluded, endless }) {
    for (const key of endless) activity.endless.add(key);
    // A sandboxed document runs no task, so waiting there would never end.
    if (origin !== "null") await settle(limit, Math.max(frames, scrolled || hasHoverMenus ? 2 : 0), scannedRoots);
    scrolled = false;
    return { url: location.href, endless: [...activity.endless], ...scanPage(excluded) };
  },

  begin: () => activity.beginAction(),
  element: elementAt,
  exists: (locator) => elementAt(locator) !== null,
  point: (locator) => pointAt(elementAt(locator)),
  spots: (locator, spots) => spotsOn(elementAt(locator), spots),
  dragPath: (source, target) => dragPath(elementAt(source), elementAt(target)),
  fillPlan: (locator, value) => fillPlan(elementAt(locator), value),
  ensureValue: (locator, value, untouched) => ensureValue(elementAt(locator), value, untouched),
  wheelPlan: (locator) => elementAt(locator) && wheelPlan(elementAt(locator)),
  markup: (locators) => locators.map((locator) => (scanned.has(locator) ? markupOf(scanned.get(locator)) : null)),
  identify,
  fence,
  wasTouched: () => wasTouched,
  optionValue: (locator, choice) => optionValue(elementAt(locator), choice),
  labelled: labelledElements,
  isField: (locator) => Boolean(elementAt(locator) && controlOf(elementAt(locator))),

  /** Whether the browser has begun a drag of its own since the last call. */
  takeNativeDrag() {
    const event = activity.dragStart;
    activity.dragStart = null;
    return event?.defaultPrevented === false;
  },

  focus(locator) {
    const element = elementAt(locator);
    if (!pointAt(element)) return false;
    element.focus();
    return true;
  },

  /** The first of these that is no locator, or null. */
  firstInvalid: (locators) => locators.find((locator) => {
    try {
      locate(locator);
      return false;
    } catch {
      return true;
    }
  }) ?? null,

  /** One entry for every call, so that the first call of an action can also announce it. */
  call(name, args, beginsAction) {
    // A document's first call comes after the action that loads it, and must wait for the loading.
    if (beginsAction && wasCalled) activity.beginAction();
    wasCalled = true;
    return api[name](...args);
  },
};

Object.defineProperty(window, "__guisweep", { value: api });
