function notify(text, role = "status") {
  const message = document.createElement("p");
  message.className = `message ${role}`;
  message.setAttribute("role", role);
  message.textContent = text;
  document.getElementById("messages").replaceChildren(message);
}

// Gives null when the request fails, as it does when the page is left or out of date.
async function ask(method, path) {
  try {
    const response = await fetch(path, { method });
    return await response.json();
  } catch {
    notify("That did not work. Please load the page again.", "alert");
    return null;
  }
}

for (const form of document.querySelectorAll("form[data-confirm]")) {
  form.addEventListener("submit", (event) => {
    if (!confirm(form.dataset.confirm)) event.preventDefault();
  });
}
