# A blank nickname has no initials.
format: 1
app: shop
steps:
  - click: "#nav-account"
  - click: "#edit-profile"
  - submit: "#save-profile"
    fields: {"#nickname": ""}
