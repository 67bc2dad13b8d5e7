format: 1
app: roundup
fault:
  id: 5af3008f8a
  kind: exception
  message: 'TypeError: Cannot read properties of undefined (reading ''toLowerCase'')'
steps:
- goto: /user?@template=item
- submit: '#submit_button'
  fields:
    '#realname': quokka amber
    '#username': quokkaember6
    '#password': Quokka-7-Fjord!
    '#confirm_password': Quokka-7-Fjord!
    '#phone': '2025550123'
    '#organisation': quokka ember
    '#timezone': quokka fjord
    '#address': 89 Quokka Street
    '#alternate_addresses': quokka.fjord99@example.com
- submit: '#submit_button'
  fields:
    '#realname': quokka heath
    '#username': ''
    '#password': Quokka-7-Fjord!
    '#confirm_password': Quokka-7-Fjord!
    '#phone': ''
    '#organisation': ''
    '#timezone': ''
    '#address': quokka945
    '#alternate_addresses': quokka.heath57@example.com
