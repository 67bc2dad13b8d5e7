import base64
import html
import json
from urllib.parse import quote, quote_plus

from hypothesis import example, given
from hypothesis import strategies as st

from guisweep_workers.core.secrets import Secrets

REFERENCE = "${oc.env:WORD}"
SECRETS = st.text(st.sampled_from("ab Z7&\"'/\\%+<>#?=é€🙂"), max_size=8).map(
    lambda own: f"Zq{own}W9"
)


def in_json(text, ensure_ascii=True):
    return json.dumps(text, ensure_ascii=ensure_ascii)[1:-1]


def in_javascript(text):
    units = text.encode("utf-16-be")
    codes = (int.from_bytes(units[n : n + 2]) for n in range(0, len(units), 2))
    return "".join(chr(c) if chr(c).isalnum() and c < 128 else f"\\u{c:04X}" for c in codes)


FIRST = [
    str,
    in_json,
    lambda text: in_json(text, False),
    lambda text: in_json(text).replace("/", "\\/"),
    in_javascript,
    lambda text: repr(text)[1:-1],
    lambda text: ascii(text)[1:-1],
    lambda text: repr(text.encode())[2:-1],
    html.escape,
    lambda text: html.escape(text).replace("&quot;", "&#34;").replace("&#x27;", "&#39;"),
    lambda text: text.encode("ascii", "xmlcharrefreplace").decode(),
    quote,
    quote_plus,
    lambda text: quote(text, safe="!'()*&/=?#+"),
    lambda text: " ".join(text.split()),
]
SECOND = [
    str,
    in_json,
    lambda text: in_json(in_json(text)),
    html.escape,
    lambda t: quote(t, safe=""),
]


def hiding(secret):
    secrets = Secrets()
    secrets.add(secret, REFERENCE)
    return secrets


@given(SECRETS)
@example('Zq7 k&"x/W9')
def test_every_common_spelling_is_hidden(secret):
    secrets = hiding(secret)
    for spelling in {second(first(secret)) for first in FIRST for second in SECOND}:
        assert secrets.hide(f"a:{spelling}:b") == f"a:{REFERENCE}:b", spelling


@given(SECRETS, st.text("abc", max_size=5))
def test_basic_auth_gives_no_secret_away(secret, user):
    secret += "-long"
    token = base64.b64encode(f"{user}:{secret}".encode()).decode()
    assert REFERENCE in hiding(secret).hide(token)


@given(SECRETS)
def test_a_locator_gets_its_secret_back_also_in_another_process(secret):
    locator = f"button:text({json.dumps(secret, ensure_ascii=False)})"
    hidden = hiding(secret).hide_name(locator)
    assert (hidden, hiding(secret).restore_name(hidden)) == (f'button:text("{REFERENCE}")', locator)


def test_the_start_of_a_secret_is_hidden_where_a_text_was_cut():
    assert hiding("open sesame").hide_cut("the word is open ses") == "the word is ***"


def test_a_long_near_miss_takes_no_time_to_rule_out():
    text = "a" + "\\" * 400 + "c"
    assert hiding("a" + "\\" * 40 + "b").hide(text) == text
