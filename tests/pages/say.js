// Shows a line on the top page. Given an event, only if the event came from real input.
function say(text, event) {
  if (event && !event.isTrusted) text = `untrusted ${text}`;
  top.document.body.appendChild(top.document.createElement("p")).textContent = text;
}

// Marks the place that an explorer should get to, as a fault.
function reached() {
  throw new Error("reached");
}
