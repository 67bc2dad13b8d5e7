"""Secrets that a page shows, or that a login types into a plain field."""

import pytest
from driving import do, texts

PAGES = {
    "text": "<pre>Invalid key: {0}, or {0}</pre>",
    "field": '<input size=60 value="{0}">',
    "shadow": "<p><template shadowrootmode=open><b>{0}</b></template></p>",
    "frame": '<iframe width=600 srcdoc="<p>{0}"></iframe>',
}
STYLE = "<!doctype html><style>* { font-family: monospace }</style>"


@pytest.mark.parametrize("page", PAGES.values(), ids=PAGES)
def test_a_screenshot_is_the_same_whichever_secret_the_page_shows(visit, site, monkeypatch, page):
    keys = ["sk-live-11aa22bb", "sk-test-90xx87wm"]
    for number, key in enumerate(keys):
        monkeypatch.setenv(f"API_TOKEN_{number}", key)
    driver = visit("blank.html")

    def picture(text):
        site.replaced[f"/{text}"] = STYLE + page.format(text).replace('="<p>', '="<tt>')
        do(driver, f"goto /{text}")
        shown, shot = texts(driver), driver.screenshot()
        driver.session.look_again()
        assert (texts(driver), shot[:2]) == (shown, b"\xff\xd8")
        return shot

    assert picture(keys[0]) == picture(keys[1])
    assert picture("no-secret-at-all") != picture("nor-is-this-text")
    assert driver.session.page.window.evaluate("CSS.highlights.size") == 0


def test_a_key_that_the_login_types_into_a_plain_field_becomes_a_reference(visit, site):
    site.replaced["/in"] = "<input id=user><input name=api_token><button>In</button>"
    fields = {"#user": "ada-lovelace", "[name=api_token]": "tok-1234-abcd"}
    driver = visit("in", login=[{"submit": "button", "fields": fields}])
    assert dict(driver.exporter().login[0].fields) == fields | {
        "[name=api_token]": "${oc.env:APP_PASSWORD}"
    }
