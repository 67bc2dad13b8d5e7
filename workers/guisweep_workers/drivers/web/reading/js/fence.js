// Keeps an outside tool from the controls that the shipped tools are never offered.

const FENCED_EVENTS = [
  "click", "dblclick", "auxclick", "contextmenu", "mousedown", "mouseup", "pointerdown", "pointerup",
  "touchstart", "touchend", "keydown", "keypress", "beforeinput",
];
const LONGEST_LOGOUT_LABEL = 30; // a longer text only mentions logging out

function fence(excluded, logoutWords, excludedAddresses) {
  const logout = logoutWords && new RegExp(logoutWords, "i");
  const isLogoutControl = (element) => {
    if (!logout || !Element.prototype.matches.call(element, "a, button, input[type=submit], [role=button], [role=menuitem]")) return false;
    const label = textOf(element) || captionOf(element);
    return logout.test(`${label.length < LONGEST_LOGOUT_LABEL ? label : ""} ${element.id}`);
  };
  const matchesExclusion = (element) => excluded.some((locator) => excludedIn(element.getRootNode(), locator).includes(element));
  // The request would be refused anyway, but a tool may then wait long for the page.
  const addresses = excludedAddresses.map((pattern) => new RegExp(`^${pattern}$`));
  const leadsToExcluded = (link) => {
    if (!(link instanceof HTMLAnchorElement) || link.getAttribute("href")?.startsWith("#")) return false;
    const { origin, pathname, search } = link;
    const spellings = [pathname, `${pathname}/`, pathname + search, origin + pathname + search];
    return addresses.some((address) => spellings.some((text) => address.test(text)));
  };
  const isFenced = (node) => node instanceof Element && (isLogoutControl(node) || matchesExclusion(node) || leadsToExcluded(node));
  for (const type of FENCED_EVENTS) {
    window.addEventListener(type, (event) => {
      if (event.composedPath().some(isFenced)) {
        event.preventDefault();
        event.stopImmediatePropagation();
      }
    }, { capture: true, passive: false });
  }
}
