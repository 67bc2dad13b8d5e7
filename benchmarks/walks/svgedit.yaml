format: 1
app: svgedit
steps:
- draw: '#svgcanvas'
  value: 40% 40% 69% 32%
- click: '#tool_layerView'
- draw: '#svgcanvas'
  value: 50% 38% 69% 53%
- click: '#zoom >>> #down'
- click: '#sidepanel_handle'
- click: td.layervis
- draw: '#svgcanvas'
  value: 52% 49% 61% 59%
- click: '#layer_rename'
- click: td:text("quokka")
- click: '#layerlist'
- submit: '#stroke_width >>> elix-number-spin-box >>> #downButton >>> #inner'
  value: ''
- draw: '#svgcanvas'
  value: 41% 39% 49% 58%
- click: td.layerinvis
- click: '#workarea'
- click: '#tool_zoom'
- click: '#main_button >>> #MenuButton >>> #source'
- click: '#tool_save_as'
- draw: '#svgcanvas'
  value: 40% 38% 56% 46%
- click: '#sidepanels'
- draw: '#svgcanvas'
  value: 40% 36% 58% 47%
- click: '#main_button >>> #MenuButton >>> #source >>> #inner'
- click: '#tool_save'
- click: '#tool_shapelib'
- click: '#tools_ellipse'
- draw: '#svgcanvas'
  value: 35% 30% 47% 40%
- click: '#tool_flip_h'
- draw: '#svgcanvas'
  value: 32% 50% 45% 66%
- click: '#stroke_linejoin'
- click: '#stroke_linecap'
- click: '#linecap_butt >>> div[aria-label="option"]'
- click: '#fill_color >>> #picker'
- submit: '#fill_color >>> #Ok'
  fields:
    '#fill_color >>> input[value="s"]': 'true'
    '#fill_color >>> input[value="v"]': 'true'
    '#fill_color >>> input[value="r"]': 'true'
    '#fill_color >>> input[value="g"]': 'true'
    '#fill_color >>> input[value="b"]': 'true'
    '#fill_color >>> input[value="a"]': 'true'
- click: '#tools_polygon'
- enter: '#RadiusMultiplier >>> elix-number-spin-box >>> #input >>> #inner'
- click: '#starNumPoints >>> elix-number-spin-box >>> #downButton >>> #inner'
- click: '#svgcanvas'
- click: '#tools_rect >>> div.handle'
- click: '#tool_square'
- draw: '#svgcanvas'
  value: 32% 43% 41% 61%
- click: '#tool_position'
