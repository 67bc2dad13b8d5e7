# A long street does not fit the parcel label.
format: 1
app: shop
steps:
  - click: "#nav-account"
  - click: "#addresses"
  - click: "#new-address"
  - submit: "#save-address"
    fields:
      "#recipient": Warehouse
      "#street": Second floor, at the back of the yard behind the old mill, 3 Sample Street
      "#city": Galway
