# Undoing the removal of the cart's only line finds no list to put it in.
format: 1
app: shop
steps:
  - click: a:text("Breakfast blend")
  - submit: "#add-to-cart"
  - click: button.remove
  - click: "#undo"
