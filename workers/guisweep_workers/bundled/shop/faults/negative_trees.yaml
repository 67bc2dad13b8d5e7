# A negative number of trees cannot be drawn.
format: 1
app: shop
steps:
  - click: a:text("Breakfast blend")
  - submit: "#add-to-cart"
  - click: "#check-out"
  - submit: "#to-delivery"
  - submit: "#to-payment"
  - type: "#trees"
    value: "-1"
