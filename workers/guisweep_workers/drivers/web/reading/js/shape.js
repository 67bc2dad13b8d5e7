// Describes a widget's place on the page, for the state abstraction.

const ROW_ROLES = /^(row|listitem|option|treeitem|article)$/;
const MENU_ROLES = /^(navigation|banner|contentinfo|menu|menubar|tablist|toolbar)$/;
const ROW_CLASS = /(^|[\s_-])(item|entry|card|todo|post|comment|product)s?($|\s)|(^|\s)row$/i;
const MESSAGE = /error|invalid|warning|alert|danger|success|notice|flash|toast|feedback|validation/i;
const ERROR_MESSAGE = /error|invalid|(alert|text|is)-danger/i;
const SUCCESS_MESSAGE = /success|info|\bok\b/i;
const MESSAGE_ID = /^(msg|message|status|result)$/i;
const CHOSEN_CLASS = /(^|[\s_-])(active|current|selected|pressed)($|\s)/;
const MESSAGE_DEPTH = 3;
const MAX_TABS = 8; // beyond these, the chosen one is a row of a list

const similarityKey = (element) =>
  `${element.localName}.${lastingClassOf(element)}#${attributeOf(element, "id")?.replace(/.*\d.*/, "")}>${element.firstElementChild?.localName}`;

/** Whether an element's children are all alike, as the rows of a list built from `div`s are. */
function holdsRows(element) {
  const { firstElementChild: first, lastElementChild: last } = element;
  if (first === last || !/^(div|section|a|span|p|label)$/.test(last.localName)) return false;
  const key = similarityKey(last);
  if (key !== similarityKey(last.previousElementSibling)) return false;
  return key === similarityKey(first) || (element.childElementCount > 3 && key === similarityKey(first.nextElementSibling));
}

const says = (attributes, name, pattern) => attributes.has(name) && pattern.test(attributes.get(name));

const isRow = (element, attributes) =>
  /^(li|tr|article|dd)$/.test(element.localName) || says(attributes, "role", ROW_ROLES) || says(attributes, "class", ROW_CLASS);

const isMessage = (attributes) =>
  says(attributes, "role", /^(alert|status|alertdialog)$/) || says(attributes, "id", MESSAGE_ID) ||
  says(attributes, "class", MESSAGE) || says(attributes, "id", MESSAGE);

// Marks that contradict each other, as in "notice-success settings-error", prove nothing.
const isErrorMessage = (attributes) =>
  says(attributes, "aria-invalid", /true/) || (!says(attributes, "class", SUCCESS_MESSAGE) &&
    (says(attributes, "class", ERROR_MESSAGE) || says(attributes, "id", ERROR_MESSAGE) || says(attributes, "role", /^alert$/)));

const isMenu = (element, attributes) =>
  /^(nav|header|footer|aside)$/.test(element.localName) || says(attributes, "role", MENU_ROLES);

const isChosen = (attributes) =>
  says(attributes, "class", CHOSEN_CLASS) || says(attributes, "aria-selected", /true/) ||
  says(attributes, "aria-pressed", /true/) || says(attributes, "aria-current", /^(?!false)/);

/** Which tab of its bar a control is, from 1, if it is the chosen one; else 0. */
function chosenTab(element, attributes) {
  const tab = element.parentElement?.localName === "li" ? element.parentElement : element;
  if (tab.localName === "tr" || !(isChosen(attributes) || (tab !== element && isChosen(attributesOf(tab))))) return 0;
  let place = 1;
  for (let before = tab; (before = before.previousElementSibling) && place < MAX_TABS; ) place++;
  return place;
}

function shapeOf({ element, attributes, repeated, composite }, place, tab) {
  const attribute = (name) => attributes.get(name) ?? "";
  const id = attribute("id");
  let shape = `${place.path}${element.localName}`;
  // By a letter, since digits are masked.
  if (composite?.kind === "cell") shape += `:${String.fromCharCode(96 + Math.min(columnOf(element), 26))}`;
  shape += `.${(attributes.has("class") && lastingClassOf(element)) || ""} ${attribute("type")} ${attribute("name")}`;
  if (id && !repeated && !hasDigit(id) && !GENERATED.test(id) && id.length < 24) shape += ` ${id}`;
  if (tab) shape += ` tab-${"abcdefgh"[tab - 1]}`;
  if (attribute("aria-invalid") === "true") shape += " invalid";
  return shape;
}
