# Changes the name in a new profile.
- click: "#login_link"
- submit: button[name=registration_submit]
  fields:
    "#id_registration-email": member@example.com
    "#id_registration-password1": ${oc.env:OSCAR_PASSWORD,demo-password}
    "#id_registration-password2": ${oc.env:OSCAR_PASSWORD,demo-password}
- click: a[href="/accounts/"]
- click: a[href="/accounts/profile/edit/"]
- submit: button:text("Save")
  fields:
    "#id_first_name": Test
    "#id_last_name": Member
