// What a plain walker runs after each step: a reading of all elements.
return [...document.body.querySelectorAll("*")].map((element) => {
  const { x, y, width, height } = element.getBoundingClientRect();
  return [element.localName, element.children.length ? "" : element.textContent, x, y, width, height];
});
