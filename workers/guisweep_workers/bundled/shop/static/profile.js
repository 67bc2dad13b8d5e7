function showInitials() {
  const nickname = document.getElementById("nickname").value;
  // Planted (blank_nickname): a blank nickname has no match.
  const initials = nickname.match(/\S/gu).slice(0, 2);
  document.getElementById("initials").textContent = initials.join("").toUpperCase();
}

document.getElementById("profile").addEventListener("submit", showInitials);
