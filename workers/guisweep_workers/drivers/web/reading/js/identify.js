// Finds the widget that a step of a recorded test refers to.

const everyElement = (css) => scannedRoots.flatMap((root) => [...root.querySelectorAll(css)]);
const wordsOf = (element) => squeeze(element.innerText ?? element.textContent);

function accessibleName(element) {
  const control = controlOf(element);
  const picture = element.querySelector("img[alt]")?.alt;
  return element.getAttribute("aria-label") || (control ? labelOf(control) : wordsOf(element)) || captionOf(element) || picture;
}

const FINDERS = {
  locator: (locator) => [elementAt(locator)],
  css: everyElement,
  "frame index": (index) => scannedRoots.map((root) => root.defaultView?.[Number(index)]).flatMap((view) => everyElement("iframe, frame").filter((frame) => view && frame.contentWindow === view)),
  link: (text) => everyElement("a").filter((link) => [wordsOf(link), textOf(link)].includes(squeeze(text))),
  "partial link": (text) => everyElement("a").filter((link) => wordsOf(link).includes(squeeze(text))),
  name: (name) => [...scanned.values()].filter((element) => accessibleName(element) === squeeze(name)),
  text: (text) => [...scanned.values()].filter((element) => element.textContent.includes(text)),
  xpath: (path) => scannedRoots.filter((root) => root.evaluate).flatMap((doc) => {
    const found = doc.evaluate(path, doc, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const nodes = Array.from({ length: found.snapshotLength }, (_, index) => found.snapshotItem(index));
    return nodes.map((node) => (node.nodeType === Node.ELEMENT_NODE ? node : node.parentElement));
  }),
};

function found(how, what) {
  try {
    return FINDERS[how](what).filter(Boolean);
  } catch {
    return []; // This browser cannot read the selector, and another of the step's may do.
  }
}

/** The elements whose widget a gesture on `element` may reach, the likeliest first. */
function* standingFor(element) {
  for (let up = element; up && propertyOf(up, "localName") !== "form"; up = parentOf(up)) {
    yield up;
    if (up.localName === "label" && up.control) yield up.control;
  }
  yield* element.labels ?? [];
  if (element.localName === "form") yield* element.elements;
  // A region of an image map, or a link in a closed menu, has a twin that shows.
  if (element.href && isPlainAddress(element.getAttribute("href") ?? "")) {
    yield* [...scanned.values()].filter((other) => other.href === element.href);
  }
}

/** The result of the first finder that matches: one element, as in Selenium, or all for a text. */
function meantBy(finders, doc) {
  for (const [how, what] of finders) {
    const elements = found(how, what).filter((element) => !doc || propertyOf(element, "ownerDocument") === doc);
    if (elements.length) return how === "name" || how === "text" ? elements : [elements.find(isShown) ?? elements[0]];
  }
  return [];
}

/**
 * For each element that fits, the locators of the widgets that it may stand for.
 * `frames` has a finder for each frame on the way to the step's document. Without it, all are searched.
 */
function identify(finders, frames) {
  const doc = frames?.reduce((outer, finder) => outer && meantBy([finder], outer)[0]?.contentDocument, document);
  if (frames && !doc) return [];
  const locators = new Map([...scanned].map(([locator, element]) => [element, locator]));
  return meantBy(finders, doc).map((element) => [...standingFor(element)].map((near) => locators.get(near)).filter(Boolean));
}

/** Whether the element is, is in, or holds something that the app's file excludes. */
function touchesExcluded(locator) {
  const element = elementAt(locator);
  return isExcluded(element) || excludedLocators.some((excluded) => excludedIn(element.getRootNode(), excluded).some((inner) => element.contains(inner)));
}

/** The value of the option that `choice` names: as it is, or as Selenium IDE writes it. */
function optionValue(select, choice) {
  if (select && !select.options) return choice; // A composite's options show only once it is open.
  const options = [...(select?.options ?? [])];
  const [, by, name] = /^(?:(label|value|id|index)=)?([^]*)$/.exec(choice);
  const named = by === "index" ? options[name] : options.find((option) => squeeze(option[by ?? "label"]) === squeeze(name));
  return (options.find((option) => option.value === choice) ?? named)?.value ?? null;
}
