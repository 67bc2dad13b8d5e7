- goto: /seeds/signup.html
- click: img
- submit: form > button
  fields:
    form input: ada
    "[type=password]": correct horse
    select: Paid plan
    "[name=news]": true
- click: "#host >>> button"
