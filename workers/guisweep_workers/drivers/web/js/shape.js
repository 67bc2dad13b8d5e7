// Describes a widget's place on the page, for the state abstraction.

const ROW_ROLES = /^(row|listitem|option|treeitem|article)$/;
const ROW_CLASS = /(^|[\s_-])(item|entry|card|todo|post|comment|product)s?($|\s)|(^|\s)row$/i;
const MESSAGE = /error|invalid|warning|alert|danger|success|notice|flash|toast|feedback|validation/i;
const MESSAGE_ID = /^(msg|message|status|result)$/i;
const CHOSEN_CLASS = /(^|[\s_-])(active|current|selected|pressed)($|\s)/;
const MESSAGE_DEPTH = 3;
const MAX_TABS = 8; // beyond these, the chosen one is a row of a list

const likenessOf = (element) =>
  `${element.localName}.${lastingClassOf(element)}#${element.getAttribute("id")?.replace(/.*\d.*/, "")}>${element.firstElementChild?.localName}`;

/** Whether an element's children are all alike, as the rows of a list built from `div`s are. */
function holdsRows(element) {
  const { firstElementChild: first, lastElementChild: last } = element;
  if (first === last || !/^(div|section|a|span|p|label)$/.test(last.localName)) return false;
  const likeness = likenessOf(last);
  if (likeness !== likenessOf(last.previousElementSibling)) return false;
  return likeness === likenessOf(first) || (element.childElementCount > 3 && likeness === likenessOf(first.nextElementSibling));
}

const isRow = (element) =>
  /^(li|tr|article|dd)$/.test(element.localName) || ROW_ROLES.test(element.getAttribute("role")) ||
  ROW_CLASS.test(element.getAttribute("class") ?? "");

const isMessage = (element) =>
  /^(alert|status|alertdialog)$/.test(element.getAttribute("role")) || MESSAGE_ID.test(element.getAttribute("id")) ||
  MESSAGE.test(`${element.getAttribute("class")} ${element.getAttribute("id")}`);

const isChosen = (element) =>
  CHOSEN_CLASS.test(element.getAttribute("class") ?? "") ||
  element.matches("[aria-selected=true], [aria-pressed=true], [aria-current]:not([aria-current=false])");

/** Which tab of its bar a control is, from 1, if it is the chosen one; else 0. */
function chosenTab(element) {
  const tab = element.parentElement?.localName === "li" ? element.parentElement : element;
  if (tab.localName === "tr" || !(isChosen(element) || (tab !== element && isChosen(tab)))) return 0;
  let place = 1;
  for (let before = tab; (before = before.previousElementSibling) && place < MAX_TABS; ) place++;
  return place;
}

function shapeOf(element, place, repeated, tab) {
  const attribute = (name) => element.getAttribute(name) ?? "";
  const id = attribute("id");
  let shape = `${place.path}${element.localName}`;
  if (!element.hasAttributes()) return tab ? `${shape} tab-${"abcdefgh"[tab - 1]}` : shape;
  shape += `.${lastingClassOf(element) ?? ""} ${attribute("type")} ${attribute("name")}`;
  if (id && !repeated && !hasDigit(id) && !GENERATED.test(id) && id.length < 24) shape += ` ${id}`;
  if (tab) shape += ` tab-${"abcdefgh"[tab - 1]}`;
  if (attribute("aria-invalid") === "true") shape += " invalid";
  return shape;
}
