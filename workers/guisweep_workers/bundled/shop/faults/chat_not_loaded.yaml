# The chat button calls a script that no page loads.
format: 1
app: shop
steps:
  - click: "#chat"
