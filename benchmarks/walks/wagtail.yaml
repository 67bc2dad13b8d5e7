format: 1
app: wagtail
steps:
- submit: button[aria-label="Search"]
  fields:
    '#menu-search-q': quokka ember
- submit: button[aria-label="Search"]
  fields:
    '#menu-search-q': quokka501
- submit: button[aria-label="Search"]
  fields:
    '#menu-search-q': '1'
- submit: button[aria-label="Search"]
  fields:
    '#menu-search-q': '2032-06-06'
- click: a[href="/admin/images/?q=2032-06-06"]
- click: a[href="/admin/images/"]
- click: a[href="/admin/"]
- click: a:text("Images")
- submit: button[aria-label="Show filters"]
  fields:
    '#id_q': quokka delta
    '#order_images_by': -file_size
- goto: /admin/pages/3/
- goto: /admin/users/?q=2032-06-06
- goto: /
- goto: /admin/documents/?q=2032-06-06
- hover: button[aria-label="Show filters"]
- click: a[href="/admin/documents/multiple/add/"]
- upload: '#fileupload'
  value: sample.txt
- submit: button:text("Update")
  fields:
    input[name="doc-1-title"]: samplequokka
- upload: '#fileupload'
  value: sample.txt
- submit: button:text("Update")
  fields:
    input[name="doc-2-title"]: "quokka's \"é漢\U0001F642\" <b>(%[\\"
- goto: /admin/pages/3/add_subpage/
- submit: button:text("Save draft")
  fields:
    '#id_title': quokka cedar
- submit: button:text("Save draft")
  fields:
    '#id_title': samplequokka
- submit: button:text("Save draft")
  fields:
    '#id_title': quokka91
- submit: button:text("Save draft")
  fields:
    '#id_title': '5'
- enter: '#id_title'
- hover: '#w-autosave-indicator'
- scroll: '#main'
- click: '#tab-label-promote'
- submit: button:text("Save draft")
  fields:
    '#id_slug': quokkadelta46
    '#id_search_description': quokka cedar
- click: '#tab-label-content'
- click: '#tab-label-promote'
- click: '#panel-child-promote-for_site_menus-section a.w-panel__anchor'
- click: '#panel-child-promote-for_search_engines-section a.w-panel__anchor'
- click: '#panel-child-promote-for_site_menus-section button[aria-label="Toggle section"]'
- submit: button:text("Save draft")
  fields:
    '#id_slug': quokkadeltaquokka46
- click: button:text("Save draft")
- submit: button:text("Save draft")
  value: ''
- goto: /admin/images/multiple/add/
- goto: /admin/users/new/
- submit: button:text("Create")
  fields:
    '#id_username': quokkaember76
    '#id_email': quokka.ember14@example.com
    '#id_first_name': Quokkaheath
    '#id_last_name': Quokkadelta
    input[name="password1"]: Quokka-7-Fjord!
    input[name="password2"]: Quokka-7-Fjord!
