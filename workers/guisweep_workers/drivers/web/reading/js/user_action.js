// Finds the link or the form with which a user would send a given request.

const withoutFragment = (url) => url.replace(/#.*/, "");
const withoutQuery = (url) => url.replace(/[?#].*/, "");

/** Whether two URLs are equal, except for a masked token and the order and encoding of the query. */
function isSameUrl(wanted, found) {
  const [a, b] = [wanted, found].map((url) => [...(URL.parse(url)?.searchParams ?? [])].sort());
  const isSamePair = ([name, value], n) => name === b[n][0] && (value === b[n][1] || value.includes("***"));
  return withoutQuery(wanted) === withoutQuery(found) && a.length === b.length && a.every(isSamePair);
}

/** The submit action that sends these fields as nearly as a user can, with how many of them it has. */
function submission(sender, locators, fields) {
  const values = Map.groupBy(fields, ([name]) => name);
  const valuesFor = (control) => (values.get(control.name) ?? []).map(([, value]) => value);
  const { form } = controlOf(sender) ?? sender, filled = [];
  for (const [element, locator] of locators) {
    const control = controlOf(element);
    if (control?.form !== form || !control.name || control.readOnly) continue;
    if (isToggle(control)) {
      const isChosen = valuesFor(control).includes(control.value);
      if (isChosen !== control.checked && (isChosen || control.type === "checkbox")) filled.push([locator, String(isChosen)]);
    } else if (values.get(control.name)?.length) {
      const [, value] = values.get(control.name).shift();
      if (value !== control.value && value !== "<no file>") filled.push([locator, value]);
    }
  }
  const controls = [...propertyOf(form, "elements")];
  const isSent = ({ name, value }) => fields.some((field) => field[0] === name && field[1] === value);
  const names = fields.filter(([name]) => controls.some((control) => control.name === name));
  // Hidden fields and the button tell apart the forms of a list's rows.
  const fit = names.length + controls.filter((control) => (control.type === "hidden" || control === sender) && isSent(control)).length;
  return { fit, action: ["submit", locators.get(sender), filled] };
}

function formSubmissions({ method, url, fields }, locators) {
  const senders = scannedWidgets.filter(({ element, usable, verbs }) => usable && (submits(element) || verbs.includes("submit")));
  return senders.flatMap(({ element }) => {
    const { form } = controlOf(element) ?? element;
    if (!form || (attributeOf(element, "formmethod") ?? attributeOf(form, "method") ?? "GET").toUpperCase() !== method) return [];
    const address = URL.parse(attributeOf(element, "formaction") ?? attributeOf(form, "action") ?? "", form.ownerDocument.URL)?.href ?? "";
    if (method !== "GET") return isSameUrl(url, address) ? [submission(element, locators, fields)] : [];
    return withoutQuery(address) === withoutQuery(url) ? [submission(element, locators, [...new URL(url).searchParams])] : [];
  });
}

/** The verb, the target and the fields of the action that sends the request, or null if there is none. */
function userAction(request) {
  const locators = new Map([...scanned].map(([locator, element]) => [element, locator]));
  const links = request.method === "GET" ? everyElement("a[href], area[href]").filter((link) => isSameUrl(request.url, withoutFragment(String(link.href)))) : [];
  const shown = links.find((link) => locators.has(link));
  if (shown) return ["click", locators.get(shown), []];
  // A link in a closed menu is one that a user can open.
  if (links.length) return ["goto", links[0].pathname + links[0].search, []];
  return formSubmissions(request, locators).sort((a, b) => b.fit - a.fit)[0]?.action ?? null;
}
