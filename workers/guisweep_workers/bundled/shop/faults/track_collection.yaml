# An order that is collected has no carrier to track.
format: 1
app: shop
steps:
  - click: a:text("Breakfast blend")
  - submit: "#add-to-cart"
  - click: "#check-out"
  - submit: "#to-delivery"
  - submit: "#to-payment"
    fields: {"#delivery": collection}
  - submit: "#to-review"
  - submit: "#place-order"
  - click: "#track"
