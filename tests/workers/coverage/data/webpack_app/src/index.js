import { totalOf, taxOf } from "./cart.js";

document.getElementById("go").addEventListener("click", () => {
  const total = totalOf({});
  document.title = total + taxOf({});
});
