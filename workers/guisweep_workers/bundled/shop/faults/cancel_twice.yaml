# A cancelled order can be cancelled again.
format: 1
app: shop
steps:
  - click: a:text("Breakfast blend")
  - submit: "#add-to-cart"
  - click: "#check-out"
  - submit: "#to-delivery"
  - submit: "#to-payment"
  - submit: "#to-review"
  - submit: "#place-order"
  - submit: "#cancel-order"
  - submit: "#cancel-order"
