// ?elements=N: buttons, links, spans that listen and plain text, in turn. Each click changes the page.
// &reload=N: every Nth click loads the page anew.
const options = new URLSearchParams(location.search);
const tags = ["button", "a", "span", "b"];
let clicks = 0;
for (let i = 0; i < Number(options.get("elements")); i++) {
  const element = document.createElement(tags[i % tags.length]);
  element.textContent = `item ${i}`;
  if (element.localName === "a") element.href = `/item/${i}`;
  if (element.localName !== "b") {
    element.addEventListener("click", (event) => {
      event.preventDefault();
      document.getElementById("count").textContent = `${++clicks} clicks`;
      if (clicks === Number(options.get("reload"))) location.reload();
    });
  }
  document.querySelector("main").append(element, " ");
}
