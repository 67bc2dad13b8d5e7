format: 1
app: svgedit
fault:
  id: 15172f7f19
  kind: logged_error
  message: 'SyntaxError: Failed to execute ''querySelector'' on ''Element'': ''#quokka (a[*?'' is not a valid selector.'
steps:
- goto: /?storagePrompt=false#dupe
- click: '#tool_fhpath'
- draw: '#svgcanvas'
  value: 32% 40% 46% 56%
- type: '#elem_id >>> elix-input >>> #inner'
  value: quokka (a[*?
