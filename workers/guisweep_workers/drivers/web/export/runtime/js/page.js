// Prepares a page for a test, and defines `faultTest`, through which every runtime uses the page.

/** A locator that starts with "@" is a name in JSON, as Selenium's `by_role` writes it. */
const locateWidget = (locator) => (locator.startsWith("@") ? elementsNamed(JSON.parse(locator.slice(1))).find(isShown) ?? null : locate(locator));
// The driver knows more of these two, which the scripts that it shares with tests ask about.
const isKnownToHearClicks = (element) => Boolean(element.onclick);
const isExcluded = () => false;

/** Finds the link on this page that matches a URL with a masked session token. */
function linkTo(url) {
  const pattern = new RegExp(`^${url.split("***").map((piece) => piece.replace(/\W/g, "\\$&")).join("[^&#]+")}$`);
  const links = [...document.links].filter((link) => link.origin === origin);
  return links.find((link) => pattern.test(link.pathname + link.search + link.hash))?.href ?? null;
}

/** Takes the focus out of a field that would receive the shortcut as text. */
function prepareShortcut(shortcut) {
  const isText = !/^(Escape$|(Control|Alt|Meta)\+)/.test(shortcut);
  if (isText && document.activeElement?.matches("input, textarea, [contenteditable]")) document.activeElement.blur();
}

async function violations({ accessible, ...conditions }) {
  const results = accessible && (await axe.run({ runOnly: [accessible], preload: false, iframes: false }));
  return [...violationsOf(conditions).map(({ says }) => says), ...(results?.violations ?? []).map(({ help }) => help)];
}

if (globalThis.document) {
  const dialogAnswers = []; // for the next dialogs: a text, or null to cancel
  const nextAnswer = () => (rootWindow().faultTest?.dialogAnswers ?? dialogAnswers).shift();
  window.alert = window.print = () => {};
  window.confirm = () => nextAnswer() !== null;
  window.prompt = (_, suggested) => {
    const answer = nextAnswer();
    return answer === undefined ? suggested || SETTINGS.prompt_answer : answer;
  };

  // Locators reach into closed shadow roots too.
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    return attachShadow.call(this, { ...options, mode: "open" });
  };
  watchResponseBodies();
  watchSockets();
  connectFrames();
  const shows = inItsFrame("shows", (locator) => Boolean(locateWidget(locator)));
  const beginAt = inItsFrame("beginAt", (locator, call) => beginGesture(locateWidget(locator), call));
  const answerNextDialog = (answer) => dialogAnswers.push(answer);
  window.faultTest = {
    locate: locateWidget, shows, linkTo, violations, readPage, restoreStorage, dialogAnswers, answerNextDialog,
    prepareShortcut, prepare, pointOn, beginGesture, beginAt, takeGesture, nextInput, sendRequest,
  };
}
