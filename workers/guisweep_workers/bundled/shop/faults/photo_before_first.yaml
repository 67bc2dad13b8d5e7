# The gallery has no photo before the first.
format: 1
app: shop
steps:
  - click: a:text("Breakfast blend")
  - click: "#previous-photo"
