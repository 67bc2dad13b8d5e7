format: 1
app: oscar
fault:
  id: 4ffb3312b3
  kind: exception
  message: "TypeError: oscar.dashboard.orders.initTable is not a function"
steps:
- click: form[action="/basket/add/1/"] button:text("Add to basket")
- goto: /checkout/
- submit: button:text("Continue")
  fields:
    '#id_first_name': Quokkabirch
    '#id_last_name': Quokkaember
    input[name="line1"]: 25 Quokka Street
    input[name="line4"]: quokka delta
    '#id_postcode': '10001'
    '#id_country': US
- click: '#view_preview'
- click: '#place-order'
- goto: /dashboard/orders/100001/
