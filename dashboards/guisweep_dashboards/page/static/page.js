// Wires up the page.

for (const choices of document.querySelectorAll(".choices")) {
  const buttons = [...choices.children];
  const tabs = choices.parentElement.querySelectorAll(":scope > .tab");
  const show = (chosen) =>
    buttons.forEach((button, index) => {
      button.setAttribute("aria-pressed", index === chosen);
      tabs[index].hidden = index !== chosen;
    });
  buttons.forEach((button, index) => button.addEventListener("click", () => show(index)));
  show(0);
}

// A chart is drawn when its tab opens, and again when its width changes.
const drawnWidths = new Map();
const resizes = new ResizeObserver((changes) => {
  for (const { target, contentRect } of changes) {
    if (contentRect.width && contentRect.width !== drawnWidths.get(target)) {
      drawnWidths.set(target, contentRect.width);
      // Drawing changes the height, which must not happen inside the observer.
      setTimeout(() => target.clientWidth ? drawChart(target) : drawnWidths.delete(target));
    }
  }
});
for (const chart of document.querySelectorAll(".chart")) resizes.observe(chart);

for (const figure of document.querySelectorAll(".graph")) new StateMap(figure);

document.addEventListener("pointerdown", (event) => {
  for (const tip of document.querySelectorAll(".tip")) {
    tip.hidden ||= !tip.parentElement.contains(event.target);
  }
});

/** The clipboard API fails in MLflow's frame, and this older way works there. */
function copy(element) {
  getSelection().selectAllChildren(element);
  return document.execCommand("copy");
}

// MLflow shows the page in a sandboxed frame, from which nothing can be downloaded.
const IS_SANDBOXED = window !== top && origin === "null";

for (const button of document.querySelectorAll(".download")) {
  const folder = button.previousElementSibling, test = folder.querySelector("pre");
  if (IS_SANDBOXED) button.textContent = "Copy the test";
  button.addEventListener("click", () => {
    if (IS_SANDBOXED) {
      folder.open = true; // Hidden text cannot be selected.
      button.nextElementSibling.textContent = `${copy(test) ? "Copied" : "Selected"}. Save it as ${button.dataset.file}.`;
    } else {
      const href = URL.createObjectURL(new Blob([test.textContent], { type: "text/x-python" }));
      html("a", { href, download: button.dataset.file }).click();
    }
  });
}

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", () => {
    button.textContent = copy(button.nextElementSibling) ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}
