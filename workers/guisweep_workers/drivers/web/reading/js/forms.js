// Groups fields with the buttons that submit them, whether or not the page uses <form>.

const MAX_GROUP_DEPTH = 4;
const MAX_GROUP_BUTTONS = 3;

const hasText = ({ element }) => element.localName === "input" || textOf(element) !== "";

/** Whether a button only opens, clears or steps the field that it is a part of. */
function servesField(button) {
  const isInField = () => ancestorsOf(button).slice(0, 2).some((up) => boxOf(up).height < FACE_SIZE[1] / 2 && up.querySelector("[role=spinbutton], [role=combobox]"));
  return !submits(button) && (button.hasAttribute("aria-haspopup") || (!textOf(button) && (button.getAttribute("tabindex") === "-1" || isInField())));
}

function groupIntoForms(widgets) {
  const fields = widgets.filter(({ usable, control, composite }) => usable && (composite ? composite.kind !== "cell" : control && !control.readOnly));
  if (!fields.length) return;
  const buttons = widgets.filter(({ element, control, composite }) => !control && !composite && element.matches("button, input, [role=button]") && !servesField(element));
  const buttonsUnder = new Map();
  for (const button of buttons) {
    const owners = button.element.form ? [button.element.form] : new Set([...ancestorsOf(button.element), dialogAround(button.element)]);
    for (const owner of owners) {
      if (!buttonsUnder.has(owner)) buttonsUnder.set(owner, []);
      buttonsUnder.get(owner).push(button);
    }
  }
  // A library nests its fields deeply, and a dialog's buttons are for all of them.
  const inDialog = (element) => [dialogAround(element)].find((dialog) => dialog && buttonsUnder.get(dialog)?.some(hasText));
  const ownerOf = ({ control, element }) => control?.form ?? element.closest("form") ?? inDialog(element) ?? ancestorsOf(element).find((up) => buttonsUnder.has(up));
  const groups = Map.groupBy(fields, ownerOf);
  groups.delete(undefined);
  [...groups].forEach(([owner, members], number) => offerSubmit(`${placement.prefix}form ${number}`, owner, members, buttonsUnder.get(owner) ?? []));
}

function offerSubmit(name, owner, fields, buttons) {
  const isForm = propertyOf(owner, "localName") === "form";
  const declared = isForm ? buttons.filter(({ element }) => submits(element)) : [];
  const likely = buttons.some(hasText) && dialogAround(owner) ? buttons.filter(hasText) : buttons;
  const guessed = likely.filter(({ element, text }) => element.type !== "reset" && !/cancel|close|delete|remove|clear|back/i.test(text));
  const typed = fields.filter(({ verbs }) => verbs.includes("type"));
  const canGuess = guessed.length <= MAX_GROUP_BUTTONS && (isForm || typed.length > 0);
  const senders = declared.length ? declared : canGuess ? guessed : [];
  // A button that stays disabled until the form is filled in is no target; Enter in a field is.
  const line = typed.findLast(({ control }) => control?.localName === "input");
  const usable = senders.filter((sender) => sender.usable && !sender.form);
  const targets = usable.length ? usable : isForm && line ? [line] : [];
  if (!targets.length) return;
  for (const widget of [...fields, ...targets]) widget.form = name;
  for (const target of targets) target.verbs.push("submit");
}

function ancestorsOf(element) {
  const ancestors = [];
  for (let up = parentOf(element); up && ancestors.length < MAX_GROUP_DEPTH; up = parentOf(up)) ancestors.push(up);
  return ancestors;
}
