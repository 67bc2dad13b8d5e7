format: 1
app: roundup
fault:
  id: e3f5097112
  kind: exception
  message: "SyntaxError: Unexpected identifier 'hello'"
steps:
- goto: /keyword?@template=item
- submit: '#submit_button'
  fields:
    '#name': say "hello"
- goto: /issue?@template=search
- click: a:text("(expr)")
