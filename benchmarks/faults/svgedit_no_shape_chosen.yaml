format: 1
app: svgedit
fault:
  id: b166c93319
  kind: exception
  message: "TypeError: Failed to execute 'setScale' on 'SVGTransform': The provided float value is non-finite."
steps:
- click: '#tool_shapelib'
- draw: '#svgcanvas'
  value: 30% 30% 45% 50%
