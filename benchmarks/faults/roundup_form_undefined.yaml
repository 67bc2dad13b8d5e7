format: 1
app: roundup
fault:
  id: c040984eb1
  kind: exception
  message: 'ReferenceError: form is not defined'
steps:
- click: a[href="user?@template=item"]
