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

function goTo(hash) {
  const [, runId, number] = /^#step-(\w+)-(\d+)$/.exec(hash) ?? [];
  if (runId) return VIEWER?.show(runId, Number(number));
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  if (target?.matches("details")) target.open = true;
  target?.scrollIntoView();
}

// MLflow shows the page in a sandboxed frame, where links to anchors and the clipboard API fail.
document.addEventListener("click", (event) => {
  const hash = event.target.closest("a[href^='#']")?.getAttribute("href");
  if (!hash) return;
  event.preventDefault();
  goTo(hash);
  if (window === top) history.pushState(null, "", hash);
});
// The charts above the target get their height only once they are drawn.
addEventListener("load", () => setTimeout(() => goTo(location.hash), 100));
addEventListener("hashchange", () => goTo(location.hash));

for (const button of document.querySelectorAll(".download")) {
  button.addEventListener("click", () => {
    const test = button.previousElementSibling.querySelector("pre").textContent;
    const href = URL.createObjectURL(new Blob([test], { type: "text/x-python" }));
    html("a", { href, download: button.dataset.file }).click();
  });
}

for (const button of document.querySelectorAll(".copy")) {
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(button.nextElementSibling);
    button.textContent = document.execCommand("copy") ? "Copied" : "Selected";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}
