const trees = document.getElementById("trees");

function drawForest() {
  // Planted (negative_trees): the field has a maximum, but no minimum.
  document.getElementById("forest").textContent = "♣".repeat(Math.min(trees.value, trees.max));
}

trees.addEventListener("input", drawForest);
