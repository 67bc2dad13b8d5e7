const photos = [
  { caption: "From the front", turn: 0 },
  { caption: "From the side", turn: 120 },
  { caption: "From behind", turn: 240 },
];
const nextPhoto = document.getElementById("next-photo");
let shown = 0;

function showPhoto(index) {
  document.getElementById("caption").textContent = photos[index].caption;
  document.getElementById("photo").style.setProperty("--turn", `${photos[index].turn}deg`);
  nextPhoto.disabled = index === photos.length - 1;
  shown = index;
}

nextPhoto.addEventListener("click", () => showPhoto(shown + 1));
// Planted (photo_before_first): the remainder of -1 is -1, so this does not wrap round.
document
  .getElementById("previous-photo")
  .addEventListener("click", () => showPhoto((shown - 1) % photos.length));
