"""Reads a response as a browser would, without running it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from guisweep_workers.core.secrets import Secrets
from guisweep_workers.drivers.web.bare.documents import DocumentReader
from guisweep_workers.drivers.web.bare.tokens import Tokens
from guisweep_workers.drivers.web.url_scope import UrlScope

HOME = "http://app.test"
PIECES = [
    *("<form>", "<form method=post enctype=multipart/form-data>", "</form>", "<select name=a>"),
    *("<option>", "<input name=b type=radio>", "<input type=file name=c>", "<textarea name=d>"),
    *("<button formaction=//[>", "<a href=http://[>", "<base href=//[>", "<?xml ?>", "\0", "é"),
    *("<input name=e maxlength=²>", "<p class=error>", "<script>", "{", "[1", '"', "<p form=f>"),
]


def read(text, media_type="text/html", excluded=()):
    secrets = Secrets()
    reader = DocumentReader(
        UrlScope(HOME), secrets, Tokens(secrets), excluded, avoids_logout=True, offers=True
    )
    return reader.read(f"{HOME}/shop/list?page=2", 200, media_type, text)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from(["html", "json"]))
def test_any_response_can_be_read_and_a_user_can_send_its_forms_as_they_are(pieces, media_type):
    for form in read("".join(pieces), media_type).forms:
        assert form.admits([(f.field.name, value) for f in form.fields for value in f.values])


@pytest.mark.parametrize(
    ("html", "target", "fields"),
    [
        ("<form><input name=q value='a b'></form>", "GET /shop/list?q=a+b", ()),
        (
            "<form method=POST><input name=a disabled><input type=checkbox name=b checked>"
            "<input type=checkbox name=c><textarea name=d>\nx</textarea></form>",
            "POST /shop/list?page=2",
            (("b", "on"), ("d", "x")),
        ),
        (
            "<base href=/other/><form id=f method=post action=save></form><select form=f name=a>"
            "<option disabled>0<option>1<option value=2 selected></select>"
            "<button form=f name=go value=now formaction=keep>",
            "POST /other/keep",
            (("a", "2"), ("go", "now")),
        ),
    ],
)
def test_a_form_sends_what_a_browser_would(html, target, fields):
    (form,) = read(html).forms
    assert (form.request().target, form.request().fields) == (target, fields)


def test_a_layout_ignores_data_but_not_a_script_that_input_has_broken():
    def layout(rows, name):
        items = "".join(f"<li class='row row-{n}'>{name}" for n in range(rows))
        return read(f"<ul>{items}</ul><script>show('{name}');</script>").layout

    assert layout(2, "ash") == layout(9, "elm tree") != layout(2, "it's")


def test_a_locator_that_cannot_be_evaluated_excludes_everything():
    assert read("<a href=/a>A</a>", excluded=["a:no-such-class"]).links == ()


def test_a_script_gives_its_routes_and_parameters():
    document = read('fetch("/api/items?sort=" + by); x = {url: "flows/state"}', "text/javascript")
    assert (document.links, document.values) == (("/api/items", "/flows/state"), (("sort", ""),))
