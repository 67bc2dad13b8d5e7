# Buys a book as a new customer.
- click: "#login_link"
- submit: button[name=registration_submit]
  fields:
    "#id_registration-email": buyer@example.com
    "#id_registration-password1": ${oc.env:OSCAR_PASSWORD,demo-password}
    "#id_registration-password2": ${oc.env:OSCAR_PASSWORD,demo-password}
- click: a[title="A long voyage"]
- click: button:text("Add to basket")
- click: a:text("Checkout now")
- submit: "#new_shipping_address button[type=submit]"
  fields:
    "#id_first_name": Test
    "#id_last_name": Buyer
    "#id_line1": 1 High Street
    "#id_line4": London
    "#id_postcode": N1 9GU
    "#id_country": GB
- click: "#view_preview"
- click: "#place-order"
