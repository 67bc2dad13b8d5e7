format: 1
app: ihatemoney
steps:
- submit: button:text("Add")
  fields:
    '#name': quokka ember
- click: a[href="/mobile"]
- click: '#navbarProjectsLinks'
- click: a[href="/holiday/"]
- click: button:text("Add")
- click: '#langMenuButton'
- click: a[href="/lang/tr"]
- goto: /create
- submit: button:text("submit")
  fields:
    '#id': quokkacedar93
    '#name': quokka heath
    '#password': Quokka-7-Fjord!
    '#contact_email': quokka.fjord22@example.com
- click: a[href="/quokkacedar93/members/add"]
- click: a[href="/quokkacedar93/statistics"]
- goto: /lang/uk
- submit: button:text("Log in")
  fields:
    '#id': quokkaember76
    '#authentication-form #password': Quokka-7-Fjord!
- goto: /lang/he
- submit: button:text("Create")
  fields:
    '#name': quokka ember
    '#creation-form #password': Quokka-7-Fjord!
    '#contact_email': quokka.cedar65@example.com
- click: a[href="/quokka-ember/settle_bills"]
- goto: /password-reminder
- submit: button:text("submit")
  fields:
    '#id': quokkagrove29
- submit: button:text("submit")
  fields:
    '#id': quokka571
- submit: button:text("submit")
  fields:
    '#id': '8'
- submit: button:text("submit")
  fields:
    '#id': '2032-06-06'
- goto: /lang/ru
- goto: /quokka-ember/invite
- submit: button:text("Отправить приглашения")
  fields:
    '#emails_tag': quokka.cedar88@example.com
- goto: /lang/ca
- goto: /lang/el
- goto: /lang/ta
- goto: /lang/cs
- goto: /lang/hi
- goto: /lang/id
- goto: /lang/nl
- goto: /lang/ja
- goto: /lang/eo
- goto: /lang/te
- goto: /lang/sr
- goto: /lang/nb_NO
- goto: /lang/pt_BR
- goto: /lang/pl
- goto: /lang/fa
- goto: /holiday/members/add
