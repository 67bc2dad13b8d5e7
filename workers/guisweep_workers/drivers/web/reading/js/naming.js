// Gives elements locators that survive a restart. See locate.js for what a locator means.

const GENERATED = /\d{3}|-v-\d|[^\w-]|^[-\d_]|\d[a-z]+\d|^(css|sc|jsx|svelte|ember|mui|radix|rc|ng|v)[-\d]/i;
const STATE_CLASS = /active|selected|current|focus|hover|open|show|checked|pressed|disabled|valid|dirty|touched|^(odd|even|alt|first|last|in|on|is-.*|has-.*)$/i;
const TEST_IDS = ["data-testid", "data-test", "data-cy"];
const FIELD_ROLES = /^(combobox|listbox|slider|switch|checkbox|radio|gridcell)$/;
const LABELS = ["aria-label", "title", "placeholder", "alt", "for"];

const hasDigit = (text) => /\d/.test(text);
const isPlainAddress = (address) => address.length < 100 && !/^(\w+:|\/\/|#?$)|[\w-]{24}|[0-9a-f]{10}/i.test(address);
const cssString = (value) => `"${value.replace(/["\\]/g, "\\$&").replace(/[\n\r\f]/g, (c) => `\\${c.charCodeAt(0).toString(16)} `)}"`;
const withText = (css, text) => `${css}:text(${JSON.stringify(text)})`;
const tagOf = ({ localName }) => (/^[\w-]+$/.test(localName) ? localName : CSS.escape(localName));
const isLasting = (name) => !GENERATED.test(name) && !STATE_CLASS.test(name);
const lastingClassOf = (element) => Array.prototype.find.call(propertyOf(element, "classList"), isLasting);

/** Every selector that matches the element, the best first. Those with digits may hold counts or ids. */
function namesOf(element, text, attributes) {
  const tag = tagOf(element);
  const good = [], doubtful = [];
  const add = (name, value) => (hasDigit(value) ? doubtful : good).push(name);
  const has = (attribute) => {
    const value = attributes.get(attribute);
    return value && value.length <= 100 ? `[${attribute}=${cssString(value)}]` : "";
  };
  const named = attributes.size > 0;
  if (named) {
    for (const attribute of TEST_IDS) if (has(attribute)) good.push(has(attribute));
    const id = attributes.get("id");
    if (id && !GENERATED.test(id)) add(`#${id}`, id);
    if (has("name")) good.push(tag + has("name"));
    const isChoice = tag === "button" || (tag === "input" && /radio|checkbox|submit|button|reset/.test(element.type));
    if (isChoice && has("value") && has("name")) good.push(tag + has("name") + has("value"));
    if (isChoice && has("value") && tag === "input") add(tag + has("value"), element.value);
    const address = tag === "form" ? "action" : "href";
    if (has(address) && isPlainAddress(attributes.get(address))) good.push(tag + has(address));
  }
  if (text && tag !== "select" && tag !== "textarea" && !element.isContentEditable) add(withText(tag, text), text);
  if (named) {
    for (const label of LABELS) if (has(label)) add(tag + has(label), attributes.get(label));
    for (const name of attributes.has("class") ? element.classList : []) if (isLasting(name)) good.push(`${tag}.${name}`);
    if (says(attributes, "role", FIELD_ROLES)) good.push(tag + has("role"));
    if (has("aria-haspopup")) good.push(tag + has("aria-haspopup"));
  }
  return [...good, ...doubtful, tag];
}

/** Names the elements of one document or shadow root. Each must be added before any is named. */
class Names {
  #matchCounts = new Map();
  #entries = new Map();
  #inScope = new Map();
  #hosts = new Map();

  constructor(root, prefix) {
    this.root = root;
    this.prefix = prefix;
  }

  /** With `isField`, the element's text is its value, and so is not used to name it. */
  add(element, text, attributes, isField = false) {
    const names = namesOf(element, text, attributes);
    const places = names.map((name) => {
      const place = (this.#matchCounts.get(name) ?? 0) + 1;
      this.#matchCounts.set(name, place);
      return place;
    });
    const byText = isField ? names.indexOf(withText(tagOf(element), text)) : -1;
    if (byText >= 0) names.splice(byText, 1), places.splice(byText, 1);
    this.#entries.set(element, { names, places, text });
  }

  of(element) {
    return this.prefix + (this.#unique(element) ?? this.#scoped(element) ?? this.#numbered(element));
  }

  /** The start of the locators inside a shadow root or a frame. */
  into(host) {
    const css = namesOf(host, "", attributesOf(host))[0];
    if (!this.#hosts.has(css)) this.#hosts.set(css, hostsIn(this.root, css));
    const place = this.#hosts.get(css).indexOf(host) + 1;
    return `${this.prefix}${css}${place > 1 ? `:nth(${place})` : ""} >>> `;
  }

  #unique(element) {
    const { names } = this.#entries.get(element);
    // A bare tag is unique only by luck, so any other name is better, even with a number.
    return names.find((name, i) => this.#matchCounts.get(name) === 1 && (i === 0 || i < names.length - 1));
  }

  /** One of many alike, such as a row's Delete button, named by the row or form around it. */
  #scoped(element) {
    const { names: [name], text } = this.#entries.get(element);
    for (let up = element.parentElement, depth = 0; up && depth < 5; up = propertyOf(up, "parentElement"), depth++) {
      const scope = this.#entries.get(up)?.names.find(
        (candidate) => /^[#[]|^form\[/.test(candidate) && this.#matchCounts.get(candidate) === 1,
      );
      if (!scope) continue;
      const locator = `${scope} ${name}`;
      if (!this.#inScope.has(locator)) {
        const tag = tagOf(element);
        const byText = name === withText(tag, text);
        this.#inScope.set(locator, matchesIn(up, byText ? tag : name, byText ? text : undefined).length);
      }
      return this.#inScope.get(locator) === 1 ? locator : undefined;
    }
  }

  #numbered(element) {
    const { names: [name], places: [place] } = this.#entries.get(element);
    return place > 1 ? `${name}:nth(${place})` : name;
  }
}
