const removedNotice = document.getElementById("removed");
let removedLine = null;

async function removeLine(line) {
  const cart = await ask("POST", `/cart/${line.dataset.product}/remove`);
  if (!cart) return;
  line.remove();
  removedLine = line;
  removedNotice.hidden = false;
  if (document.querySelector("#lines li")) {
    document.getElementById("subtotal").textContent = cart.subtotal;
  } else {
    document.getElementById("contents")?.remove();
    document.getElementById("empty").hidden = false;
  }
}

async function undoRemoval() {
  const line = removedLine;
  removedNotice.hidden = true;
  const cart = await ask("POST", `/cart/${line.dataset.product}/restore`);
  if (!cart) return;
  // Planted (undo_last_removal): the list went away with its last line.
  document.getElementById("lines").append(line);
  document.getElementById("subtotal").textContent = cart.subtotal;
}

for (const button of document.querySelectorAll(".remove")) {
  button.addEventListener("click", () => removeLine(button.closest("li")));
}
document.getElementById("undo").addEventListener("click", undoRemoval);
