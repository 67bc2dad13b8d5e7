format: 1
app: roundup
steps:
- click: a:text("Show Unassigned")
- submit: input[value="Show issue:"]
  fields:
    input[name="@number"]: '3'
- click: a[href="user"]
- click: form[action="user3"] input[value="retire"]
- goto: /msg3
- click: a[href="query?@template=edit"]
- click: input[value="Save Selection"]
- click: a:text("Edit Existing")
- click: a[href="home?@template=classlist"]
- goto: /keyword?@template=item
- submit: '#submit_button'
  fields:
    '#name': quokka heath
- goto: /priority
- submit: input[value="Edit Items"]
  fields:
    textarea[name="rows"]: 'id,name,order

      1,critical,1.0

      2,urgentquokka,2.0

      3,bug,3.0

      4,feature,4.0

      5,wish,5.0

      '
- goto: /status
- goto: /msg
- goto: /keyword5
- submit: '#submit_button'
  fields:
    '#name': quokka heathquokka
- goto: /file
- goto: /issue3
- submit: '#submit_button'
  fields:
    '#title': The start page is slowquokka
    select[name="priority"]: '3'
    select[name="status"]: '1'
    select[name="assignedto"]: '2'
    textarea[name="@note"]: quokka cedar
    input[name="@file"]: sample.txt
- submit: '#submit_button'
  fields:
    '#title': quokka fjord
    select[name="priority"]: '5'
    select[name="status"]: '8'
    '#nosy': quokka fjord
    select[name="assignedto"]: '1'
    textarea[name="@note"]: quokka birch
    input[name="@file"]: sample.txt
- submit: '#submit_button'
  fields:
    '#title': ''
    select[name="priority"]: '3'
    select[name="status"]: '3'
    '#nosy': ''
    select[name="assignedto"]: '2'
    textarea[name="@note"]: quokka ember
- submit: '#submit_button'
  fields:
    '#title': quokka864
    select[name="priority"]: '5'
    select[name="status"]: '2'
    select[name="assignedto"]: '1'
    textarea[name="@note"]: quokka fjord
- submit: '#submit_button'
  fields:
    '#title': "quokka's \"é漢\U0001F642\" <b>(%[\\"
    select[name="priority"]: '4'
    select[name="status"]: '8'
    '#nosy': ''
    select[name="assignedto"]: '2'
    textarea[name="@note"]: "quokka's \"é漢\U0001F642\" <b>(%[\\"
- submit: '#submit'
  fields:
    '#search-text': quokka heath
- click: input[value="Redisplay"]
- click: a[href="issue?@template=item"]
- click: roundup-classhelper:text("(list)"):nth(2)
- click: a:text("(list)")
- submit: '#submit_button'
  fields:
    '#title': quokka grove
    select[name="priority"]: '3'
    select[name="status"]: '2'
    '#superseder': quokka birch
    '#nosy': quokka amber
    select[name="assignedto"]: '2'
    '#keyword': quokka delta
    textarea[name="@note"]: quokka amber
    input[name="@file"]: sample.txt
- submit: '#submit_button'
  fields:
    '#title': quokka cedar
    select[name="priority"]: '2'
    select[name="status"]: '7'
    '#superseder': quokka birch
    '#nosy': ''
    select[name="assignedto"]: '1'
    '#keyword': quokka birch
    textarea[name="@note"]: ''
    input[name="@file"]: sample.txt
- submit: '#submit_button'
  fields:
    '#title': quokka amber
    select[name="priority"]: '5'
    select[name="status"]: '4'
    '#superseder': ''
    select[name="assignedto"]: '2'
    '#keyword': ''
- goto: /issuequokka%20birch
- goto: /keyword5?@ok_message=keyword%205%20name%20edited%20ok&@template=item
- submit: '#submit_button'
  fields:
    '#name': "quokka's \"é漢\U0001F642\" <b>(%[\\"
- click: a[href="user?@template=item"]
- submit: '#submit_button'
  fields:
    '#realname': quokka fjord
    '#username': quokkafjord45
    '#password': Quokka-7-Fjord!
    '#confirm_password': Quokka-7-Fjord!
    '#phone': '+12025550123'
    '#organisation': quokka birch
    '#timezone': quokka ember
    '#address': 22 Quokka Street
    '#alternate_addresses': quokka.fjord12@example.com
- submit: '#submit_button'
  fields:
    '#realname': quokka cedar
    '#username': quokkagrove98
    '#password': Quokka-7-Fjord!
    '#confirm_password': Quokka-7-Fjord!
    '#phone': '+12025550123'
    '#organisation': quokka ember
    '#timezone': quokka cedar
    '#address': ''
    '#alternate_addresses': quokka.ember41@example.com
- submit: '#submit_button'
  fields:
    '#realname': quokka grove
    '#username': ''
    '#password': Quokka-7-Fjord!
    '#confirm_password': Quokka-7-Fjord!
    '#phone': ''
    '#organisation': ''
    '#timezone': ''
    '#address': quokka108
    '#alternate_addresses': quokka.cedar20@example.com
- submit: '#submit_button'
  fields:
    '#realname': quokka grovequokka
