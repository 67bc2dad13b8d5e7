# A quote that is left open breaks the search.
format: 1
app: shop
steps:
  - submit: "#search"
    fields: {"#query": "baker's"}
