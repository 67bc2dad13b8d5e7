# A review with a letter outside ASCII cannot be mailed to the moderator.
format: 1
app: shop
steps:
  - click: a:text("Breakfast blend")
  - click: "#reviews"
  - submit: "#post-review"
    fields: {"#review": Better than the café}
