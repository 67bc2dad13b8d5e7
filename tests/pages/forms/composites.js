// Fields that follow the ARIA patterns, as component libraries build them.
const all = (css, root = document) => [...root.querySelectorAll(css)];

/** Shows rows in a layer over the page, until one is clicked or Escape is pressed. */
function openLayer(opener, rows, onPick) {
  const layer = document.body.appendChild(Object.assign(document.createElement("div"), { className: "layer", innerHTML: rows }));
  const close = () => (layer.remove(), opener.ariaExpanded && (opener.ariaExpanded = false));
  if (opener.ariaExpanded) opener.ariaExpanded = true;
  opener.onkeydown = ({ key }) => key === "Escape" && close();
  layer.onclick = ({ target }) => target.ariaDisabled !== "true" && (onPick(target.textContent), close());
}

size.onclick = () => openLayer(size, '<p role=option aria-disabled=true>Sold out<p role=option>Delete all<p role=option>Small<p role=option>Large', (text) => (size.textContent = text));
// Its list has no roles, and its input is hidden.
wood.parentElement.onmousedown = () => openLayer(wood, "<div class=row>Ash</div><div class=row>Oak</div>", (text) => (wood.value = wood.nextElementSibling.textContent = text));
const days = [30, ...Array.from({ length: 30 }, (_, n) => n + 1), 1].map((day) => `<button type=button aria-disabled=${day < 3}>${day}</button>`).join("");
for (const input of [from, until]) input.onclick = () => openLayer(input, days, (day) => (input.value = `${day}.6.`));
until.onblur = () => /^\d+\.6\.$/.test(until.value) || (until.value = "");

gift.onclick = () => (gift.ariaChecked = gift.ariaChecked !== "true");
for (const radio of all("[role=radio]")) radio.onclick = () => all("[role=radio]").forEach((other) => (other.ariaChecked = other === radio));
for (const option of all("#shops p")) option.onclick = () => all("#shops p").forEach((other) => (other.ariaSelected = other === option));
shade.onkeydown = ({ key }) => (shade.ariaValueNow = Number(shade.ariaValueNow) + ({ ArrowUp: 2, ArrowDown: -2 }[key] ?? 0));
for (const section of all("[role=spinbutton]", born)) {
  section.onfocus = () => (section.textContent = "");
  section.onkeydown = ({ key }) => /^\d$/.test(key) && section.append(key);
}
tag.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), tags.append(tag.value), (tag.value = "")));

document.querySelector("form").onsubmit = (event) => {
  event.preventDefault();
  const chosen = (css) => document.querySelector(css)?.textContent;
  const values = [size.textContent, wood.value, from.value, until.value, gift.ariaChecked, chosen("[role=radio][aria-checked=true]"), chosen("#shops [aria-selected=true]"), shade.ariaValueNow, born.textContent, tags.textContent];
  say(values.every(Boolean) && size.textContent !== "Choose" && !/[DMY]/.test(born.textContent) ? values.join(" ") : "incomplete");
};
