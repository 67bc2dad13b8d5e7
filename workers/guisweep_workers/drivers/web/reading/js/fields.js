// Describes what a field accepts, under the names of model.Field.

const SUGGESTING_CLASS = /auto-?complete|auto-?suggest|typeahead|\btt-input\b/i;
const EMPHASIS = "b, strong, code, em, kbd, samp";
const MAX_VALUE = 5000, MAX_HINT = 300;
const OPTION_COUNTS = [3, 12]; // of a dropdown that has not been opened, and of any

const labelElementOf = (control) => control.labels?.[0] ?? labellersOf(control).find((label) => !control.contains(label));

function labelOf(control) {
  const label = labelElementOf(control);
  const text = label && (label.contains(control) ? directTextOf(label) : squeeze(label.textContent));
  return (text || control.getAttribute("aria-label") || control.placeholder || "").slice(0, MAX_TEXT);
}

/** A composite's label is often tied to a hidden input, or only stands beside it. */
function labelOfComposite({ core, face }) {
  const tied = [core, ...face.querySelectorAll("input")].map(labelElementOf).find(Boolean);
  const holdsOnlyIt = (up) => ![...up.querySelectorAll(`${NATIVE_FIELDS}, [role=combobox]`)].some((other) => !face.contains(other) && takesPointer(other));
  return tied ?? ancestorsOf(face).filter(holdsOnlyIt).map((up) => up.querySelector("label")).find(Boolean);
}

function hasAsterisk(label) {
  if (!label) return false;
  const drawn = ["::before", "::after"].map((part) => getComputedStyle(label, part)).filter(({ display }) => display !== "none");
  return /^\s*\*|\*\s*:?\s*$/.test(label.textContent) || drawn.some(({ content }) => content.includes("*"));
}

/** An element's text, with quotes around what it emphasises. */
function quotingEmphasis(element) {
  const texts = [...textNodesIn(element)].map(({ data, parentElement }) => (parentElement.matches(EMPHASIS) && parentElement !== element ? `"${data.trim()}"` : data));
  return squeeze(texts.join("")).replaceAll('""', '"');
}

/** The texts that say what to enter, one to a line. */
function hintFor(control) {
  const named = (control.getAttribute("aria-describedby") ?? "").split(" ").flatMap((id) => (id && control.getRootNode().getElementById(id)) || []);
  const after = [control, control.closest("label")].map((near) => near?.nextElementSibling).filter((next) => next?.matches("small, [class*=help], [class*=hint]"));
  const before = [labelElementOf(control), ...[control, ...ancestorsOf(control)].map((near) => near.previousElementSibling)];
  const isInstruction = (near) => near && !near.childNodes[20] && near.textContent.length < MAX_HINT && means("confirmation", near.textContent) && means("type", near.textContent);
  const texts = [...before.filter(isInstruction).slice(0, 1).map(quotingEmphasis), control.placeholder, control.title, ...[...named, ...after].map(textOfHint)];
  return [...new Set(texts.filter(Boolean))].join("\n").slice(0, MAX_HINT);
}

const textOfHint = (element) => squeeze(element.textContent.slice(0, MAX_HINT));
const opensCalendar = (control) => control.type === "text" && (/^(dialog|grid)$/.test(control.ariaHasPopup) || mayOpenCalendar(control));

/** Whether a field says that it suggests values, or listens to typing and has a place for them. */
function suggests(control, bits) {
  if (control.localName !== "input" || !/^(text|search|email)$/.test(control.type) || control.role === "spinbutton") return false;
  if (control.list || control.matches("[aria-autocomplete=list], [aria-autocomplete=both]") || SUGGESTING_CLASS.test(control.className)) return true;
  if (opensCalendar(control) || /numeric|decimal/.test(control.inputMode)) return false;
  if (control.closest("[role=combobox]")) return true;
  const isEmptyList = (near) => near?.matches("ul, ol, div") && !near.matches("[class*=error], [class*=feedback], [class*=help]") && !(isVisible(near) && textOf(near));
  const neighbours = [control.nextElementSibling, control.nextElementSibling?.nextElementSibling, control.closest("label")?.nextElementSibling];
  return Boolean(bits & (INPUT | KEY)) && (control.autocomplete === "off" || neighbours.some(isEmptyList));
}

const patternOfMask = (mask) => mask.replace(/[^_#\w ]/g, "\\$&").replace(/[_#]/g, "\\d");

/** A library's generated id changes each time that the form is shown, so the label is the better name. */
function nameOfField(control, label) {
  const id = attributeOf(control, "id") ?? "", isGenerated = /^[:_«]|[:_»]$|-\d+$/.test(id) || (hasDigit(id) && GENERATED.test(id));
  return attributeOf(control, "name") || (label && isGenerated ? "" : id) || (attributeOf(control, "autocomplete") ?? "").replace(/^(on|off)$/, "");
}

function limitsOf(control) {
  const isRange = control.type === "range" || control.role === "slider";
  const limit = (name, stated) => attributeOf(control, name) || (Math.abs(stated) < 1e15 && stated) || "";
  return { min: limit("min", control.ariaValueMin) || (isRange ? "0" : ""), max: limit("max", control.ariaValueMax) || (isRange ? "100" : ""), step: attributeOf(control, "step") ?? "" };
}

function fieldOf(control, bits) {
  const attribute = (name) => control.getAttribute(name) ?? "";
  const isNumeric = control.type === "text" && /numeric|decimal/.test(control.inputMode), isText = control.matches(TEXT_FIELDS);
  const options = control.localName === "select" ? [...control.options].filter((o) => !o.matches(":disabled")) : [];
  const label = labelOf(control), isDate = isText && opensCalendar(control);
  return {
    type: control.localName !== "input" ? control.localName : control.role === "spinbutton" ? "number" : control.type,
    name: nameOfField(control, label),
    label: label + (isNumeric ? " numeric" : ""),
    required: Boolean(control.required) || control.ariaRequired === "true" || (!isToggle(control) && hasAsterisk(labelElementOf(control))),
    ...limitsOf(control),
    min_length: Math.max(control.minLength ?? 0, 0),
    max_length: control.maxLength >= 0 ? control.maxLength : null,
    pattern: attribute("pattern") || patternOfMask(maskOf(control)),
    suggests: suggests(control, bits),
    accept: attribute("accept"),
    options: options.slice(0, 300).map((option) => option.value),
    filled: isToggle(control) ? control.checked : Boolean(control.value ?? control.textContent.replace(/[\s\u200b]/g, "")),
    value: control.type !== "password" && control.value?.length <= MAX_VALUE ? control.value : "",
    hint: isText ? [hintFor(control), isDate && "date"].filter(Boolean).join("\n") : "",
    language: closestTo(control, "[lang]")?.lang.slice(0, 2).toLowerCase() ?? "",
    has_popup: isText && (isDate || Boolean(bits & (FOCUS | CLICK | DOWN)) || control.hasAttribute("aria-haspopup")),
    has_example: control.type === "file" && exampleFor(control) !== undefined,
  };
}

/** Whether a dropdown shows a choice, and not its placeholder or its label. */
function showsChoice({ core, face }) {
  const isChoice = ({ data, parentElement }) => /[\p{L}\d]/u.test(data) && !ASKS_TO_CHOOSE.test(data) && !face.contains(parentElement.closest("label, legend, [class*=placeholder], [data-placeholder], [aria-hidden=true]"));
  return (core.localName === "input" && core.value !== "") || [...textNodesIn(face)].some(isChoice);
}

const optionMarkers = (count) => Array.from({ length: Math.min(count, OPTION_COUNTS[1]) }, (_, place) => SETTINGS.option.replace("{}", place + 1));

function columnHeaderOf(cell) {
  const headers = [...cell.closest("[role=grid], [role=treegrid]").querySelectorAll("[role=columnheader]")];
  return headers.find(({ ariaColIndex }) => ariaColIndex && ariaColIndex === cell.ariaColIndex) ?? headers[columnOf(cell) - 1];
}

const columnOf = (cell) => Number(cell.ariaColIndex) || [...cell.parentElement.children].indexOf(cell) + 1;

/** What each kind of composite says of itself. */
const COMPOSITE_FIELDS = {
  dropdown: (composite) => ({ type: "select", options: optionMarkers(optionCounts.get(composite.core) ?? OPTION_COUNTS[0]), filled: showsChoice(composite) }),
  listbox: ({ core }) => ({ type: "select", options: optionMarkers(core.querySelectorAll("[role=option]").length), filled: core.querySelector("[aria-selected=true]") !== null }),
  cell: ({ core }) => ({ type: /^[\s\d.,-]*\d\s*$/.test(core.textContent) ? "number" : "text", filled: textOf(core) !== "", value: textOf(core) }),

  slider({ core }) {
    const limits = limitsOf(core), value = core.ariaValueNow ?? core.value ?? "";
    return { type: "range", ...limits, filled: Number(value) > Number(limits.min), value };
  },

  toggle({ core }) {
    const group = core.role === "radio" && core.closest("[role=radiogroup]"), filled = core.ariaChecked === "true";
    const name = group && (labelOf(group) || `group ${[...core.getRootNode().querySelectorAll("[role=radiogroup]")].indexOf(group)}`);
    return core.role === "radio" ? { type: "radio", name: name || "group", filled } : { type: "checkbox", filled };
  },

  sections({ core }) {
    const parts = sectionParts(core), [hasDate, hasTime] = [parts.includes("month"), parts.includes("minute")];
    return { type: hasDate && hasTime ? "datetime-local" : hasDate ? "date" : "time", filled: sectionsOf(core).every(({ textContent }) => !/^\W*(\p{L})\1+\W*$|^\W*$/u.test(textContent)) };
  },
};

function fieldOfComposite(composite) {
  const { kind, core, face } = composite;
  const element = kind === "cell" ? columnHeaderOf(core) : kind === "toggle" ? labelElementOf(core) : labelOfComposite(composite);
  const label = ((element && squeeze(element.textContent)) || core.ariaLabel || (kind === "toggle" ? textOf(core) : core.placeholder) || "").slice(0, MAX_TEXT);
  // A library keeps the value in a hidden native field beside the face, for the browser to validate.
  const hidden = [face.nextElementSibling, ...face.querySelectorAll(NATIVE_FIELDS)].find((near) => near?.matches(NATIVE_FIELDS) && !takesPointer(near));
  const required = [core, hidden].some((part) => part?.required || part?.ariaRequired === "true") || hasAsterisk(element);
  return { name: hidden?.name || nameOfField(core, label), label, required, value: "", options: [], ...COMPOSITE_FIELDS[kind](composite) };
}
