format: 1
app: wagtail
fault:
  id: 50da21f555
  kind: server_error
  message: 500 GET /admin/images/results/
steps:
- goto: /admin/images/
- submit: button[aria-label="Show filters"]
  fields:
    '#id_q': quokka ember
    '#order_images_by': -file_size
