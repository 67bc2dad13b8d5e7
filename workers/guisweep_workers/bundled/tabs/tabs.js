const state = document.getElementById("state");

for (const button of document.querySelectorAll("button")) {
  button.addEventListener("click", () => {
    state.textContent = `The state is ${button.id}`;
  });
}
