# Puts a book into the basket, and changes its quantity.
- click: a[title="Testing by example"]
- click: button:text("Add to basket")
- click: "#messages a[href='/basket/']"
- submit: button:text("Update")
  fields:
    "#id_form-0-quantity": 3
