function openChat() {
  // Planted (chat_not_loaded): no page loads the widget's script.
  ChatWidget.open();
}

document.getElementById("chat").addEventListener("click", openChat);
