# A quantity of zero has no price for each.
format: 1
app: shop
steps:
  - click: a:text("Breakfast blend")
  - submit: "#add-to-cart"
  - submit: button.update
    fields: {"input[name=quantity]": "0"}
