# Registers, logs out, and logs in again.
- click: "#login_link"
- submit: button[name=registration_submit]
  fields:
    "#id_registration-email": reader@example.com
    "#id_registration-password1": ${oc.env:OSCAR_PASSWORD,demo-password}
    "#id_registration-password2": ${oc.env:OSCAR_PASSWORD,demo-password}
- click: "#logout_link"
- click: "#login_link"
- submit: button[name=login_submit]
  fields:
    "#id_login-username": reader@example.com
    "#id_login-password": ${oc.env:OSCAR_PASSWORD,demo-password}
