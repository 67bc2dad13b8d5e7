format: 1
app: oscar
steps:
- click: form[action="/basket/add/5/"] button:text("Add to basket")
- click: a[href="/checkout/"]
- submit: button:text("Continue")
  fields:
    '#id_first_name': Quokkadelta
    '#id_last_name': Quokkaheath
    input[name="line1"]: 45 Quokka Street
    input[name="line4"]: quokka delta
    '#id_postcode': N1 9GU
    '#id_country': US
    '#id_notes': quokka birch
- submit: button:text("Continue")
  fields:
    '#id_first_name': Quokkagrove
    '#id_last_name': Quokkacedar
    input[name="line1"]: 29 Quokka Street
    input[name="line4"]: quokka amber
    '#id_postcode': '10001'
    '#id_country': US
    '#id_notes': quokka delta
- click: '#view_preview'
- click: a[href="/basket/"]
- submit: button:text("Update")
  fields:
    input[name="form-0-quantity"]: '2'
- goto: /checkout/shipping-method/
- click: a[href="/checkout/shipping-method/"]
- goto: /dashboard/
- click: a[href="/accounts/"]
- submit: button:text("Search")
  fields:
    '#id_q': quokka amber
- goto: /checkout/preview/
- click: '#place-order'
- goto: /accounts/wishlists/
- click: a[href="/accounts/emails/"]
- click: a[href="/accounts/orders/"]
- click: a[href="/accounts/alerts/"]
- click: a[href="/accounts/addresses/"]
- goto: /accounts/wishlists/create/
- submit: button:text("Save")
  fields:
    '#id_name': Defaultquokka
    '#id_visibility': Shared
- goto: /accounts/emails/1/
- goto: /accounts/addresses/add/
- submit: button:text("Save")
  fields:
    '#id_first_name': Quokkacedar
    '#id_last_name': Quokkaheath
    input[name="line1"]: 15 Quokka Street
    input[name="line4"]: quokka grove
    '#id_postcode': '10001'
    '#id_country': US
    '#id_notes': quokka grove
- goto: /dashboard/catalogue/stock-alerts/
- goto: /catalogue/a-tour-of-compilers_5/
- click: button:text("Add to basket")
- goto: /accounts/orders/100001/
- click: button:text("Re-order")
- goto: /accounts/orders/100001/
- click: button:text("Re-order all items")
- submit: button:text("Filter results")
  fields:
    '#id_date_from': '2030-06-15'
    '#id_date_to': '2030-06-15'
    '#id_order_number': '1'
- goto: /dashboard/catalogue/
- submit: button:text("Go")
  fields:
    select[name="action"]: make_products_public
    input[name="select_all"]: 'true'
    input[name="selected_product"][value="3"]: 'true'
- submit: 'button:text("Apply: Make products public")'
  fields:
    input.select-all-standalones-toggle: 'true'
    input.select-all-parents-toggle: 'true'
    input.select-all-children-global: 'true'
    input[name="selected_products"][value="2"]: 'true'
- submit: button:text("Search")
  fields:
    '#id_upc': quokka birch
    '#id_title': quokka fjord
- goto: /accounts/addresses/2/
- goto: /catalogue/category/fiction_2/
- select: '#id_sort_by'
  value: price-asc
- click: a[href="/dashboard/catalogue/categories/2/update/"]
