# A small shop with a login, forms, a checkout and 12 planted faults.
url: http://127.0.0.1:{port}/
start: "{python} -P -m guisweep_workers.bundled.shop {port}"
env:
  SHOP_PASSWORD: ${oc.env:SHOP_PASSWORD,demo-password}
version: "1"
login:
  script:
    - submit: "#log-in"
      fields:
        "#username": customer
        "#password": ${oc.env:SHOP_PASSWORD,demo-password}
  check: "#nav-account"
coverage:
  - python: {source: ["{bundled}/shop"], omit: [__main__.py]}
  - javascript
planted:
  chat_not_loaded: ReferenceError.*\bChatWidget\b
  search_quote: 500 GET /search
  photo_before_first: TypeError.*\bcaption\b
  review_non_ascii: 500 POST /products/[^/]+/reviews(?!/)
  zero_quantity: 500 POST /cart/[^/]+/quantity
  blank_nickname: TypeError.*\bslice\b
  undo_last_removal: TypeError.*\bappend\b
  long_street: 500 POST /account/addresses(?!/)
  negative_trees: RangeError.*\bcount\b
  track_collection: TypeError.*\bhotline\b
  cancel_twice: 500 POST /orders/[^/]+/cancel
  refund_with_voucher: 500 GET /orders/[^/]+/invoice
