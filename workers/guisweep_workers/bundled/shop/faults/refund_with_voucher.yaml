# The credit note of an order with a voucher cannot be worked out.
format: 1
app: shop
steps:
  - click: a:text("Breakfast blend")
  - submit: "#add-to-cart"
  - submit: "#apply-voucher"
    fields: {"#voucher": welcome}
  - click: "#check-out"
  - submit: "#to-delivery"
  - submit: "#to-payment"
  - submit: "#to-review"
  - submit: "#place-order"
  - submit: "#cancel-order"
  - click: "#invoice"
