import pytest
from driving import do, offered, texts
from export_scenarios import COMPOSITE_FIELDS, COMPOSITE_VALUES
from sites import TOKEN

from guisweep_workers.core.model import RESET, Action, Kind, Request
from guisweep_workers.core.trial import Budget
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.inputs import filler

SIGN_UP = Action(Kind.SUBMIT, 'button:text("Sign up")')


def submissions(driver, count):
    """Whether the browser's own validation and the page took each one."""
    with Exploration(driver, Budget(steps=2 * count)) as exploration:
        for _ in range(count):
            assert SIGN_UP in exploration.reset().actions
            exploration.step(SIGN_UP)
            yield "welcome" in texts(driver)


def test_valid_values_pass_every_constraint_in_one_action(visit, monkeypatch):
    monkeypatch.setattr(filler, "ODD_SHARE", 0)
    assert list(submissions(visit("forms/signup.html"), 3)) == [True] * 3


def test_odd_values_are_mixed_in(visit):
    assert set(submissions(visit("forms/signup.html"), 10)) == {True, False}


def test_fields_and_a_button_are_a_form_without_the_tag(visit, monkeypatch):
    monkeypatch.setattr(filler, "ODD_SHARE", 0)
    driver = visit("forms/formless.html")
    with Exploration(driver, Budget(steps=1), inputs={"City": ["Galway"]}) as exploration:
        (submit,) = [action for action in exploration.screen.actions if action.kind is Kind.SUBMIT]
        exploration.step(submit)
    assert "found Galway" in texts(driver)


def test_a_form_whose_button_is_disabled_can_be_sent(visit):
    driver = visit("forms/disabled_button.html")
    assert offered(driver) == ['type input[name="word"]', 'submit button[name="send"]']
    do(driver, 'submit button[name="send"]', fields=(("input", "hello"),))
    assert "sent" in texts(driver)


def test_a_button_says_whether_it_posts(visit, site):
    site.replaced["/methods"] = """<form method="POST"><input name="method" type="hidden">
    <button>yes</button><button formmethod="get">no</button><button type="button">no</button></form>
    <form><button>no</button><button formmethod="post">yes</button></form>"""
    widgets = visit("methods").observe().widgets
    assert [widget.posts for widget in widgets] == [True, False, False, False, True]


def test_a_step_has_the_pages_and_calls_that_it_asked_for(visit, site, monkeypatch):
    monkeypatch.setenv("SITE_TOKEN", TOKEN)
    site.replaced["/asks"] = f"""<img src="/picture"><button id="idle">Idle</button>
    <button id="ask" onclick="fetch('/graphql?key={TOKEN}', {{method: 'POST'}})">Ask</button>"""
    login = {"cookies": {"id": "${oc.env:SITE_TOKEN}"}}
    guarded = visit("asks", login=login)
    assert not guarded.perform(Action(Kind.CLICK, "#ask"))
    assert TOKEN not in guarded.tags()["warning/held_back"]
    driver = visit("asks", login=login, exclude={"account": False})
    with Exploration(driver, Budget(3)) as exploration:
        actions = Action(Kind.CLICK, "#ask"), Action(Kind.CLICK, "#idle"), RESET
        asked = [exploration.step(action).requests for action in actions]
    call = Request("POST", "/graphql?key=${oc.env:SITE_TOKEN}", 200)
    assert asked == [(call,), (), (Request("GET", "/asks", 200),)]


def test_a_form_of_composites_is_filled_in_as_one_action(visit):
    driver = visit("forms/composites.html")
    fields = {w.locator: w.input for w in driver.observe().widgets if w.input and w.form}
    assert fields.keys() == {*COMPOSITE_FIELDS, "#fast"}
    assert (fields["#size"].label, fields["#size"].required) == ("Size *", True)
    assert (fields["span.box"].label, fields["span.box"].required) == ("Wood", True)
    assert (fields["#born"].type, fields["#shade"].max) == ("date", "20")
    do(driver, "submit #go", fields=tuple(COMPOSITE_FIELDS.items()))
    assert texts(driver)[-1] == COMPOSITE_VALUES


def test_the_referee_draws_values_that_composites_take(visit, monkeypatch):
    monkeypatch.setattr(filler, "ODD_SHARE", 0)
    with Exploration(driver := visit("forms/composites.html"), Budget(1)) as exploration:
        exploration.step(Action(Kind.SUBMIT, "#go"))
    assert "/06/1990 quokka" in texts(driver)[-1]


@pytest.mark.parametrize(
    ("value", "excluded", "shown"),
    [
        ("<option 1>", [], "Small"),  # not the disabled one, nor the one that deletes
        ("<option 4>", [], "Large"),
        ("Delete all", [], "Delete all"),
        ("Huge", [], None),
        ("<option 1>", ["[role=option]"], None),
    ],
)
def test_which_option_a_dropdown_gets(visit, value, excluded, shown):
    driver = visit("forms/composites.html", exclude={"selectors": excluded})
    assert driver.perform(Action(Kind.SELECT, "#size", value)) == bool(shown)
    assert driver.session.query("read", "texts", "#size") == [shown or "Choose"]
    assert "submit #go" in offered(driver)  # The list is closed again.


def test_a_password_is_typed_as_it_is_even_if_it_looks_like_a_marker(visit, site):
    site.replaced["/page"] = (
        "<input type=password oninput='out.textContent = value.length'><p id=out>"
    )
    do(driver := visit("page"), "type input", "abc<enter>")
    assert texts(driver)[-1] == "10"


@pytest.mark.parametrize(
    ("html", "typed"),
    [
        ("<input id=it placeholder=DD/MM/YYYY>", "15/06/2030"),
        ("<input id=it aria-describedby=help><p id=help>For example AB-1234", "AB-1234"),
        ("<p>Type <b>old shed</b> to confirm.<div><input id=it></div>", "old shed"),
        ("<html lang=de-AT><label>Lieferdatum <input id=it></label>", "15.06.2030"),
        ("<input id=it type=file accept='image/jpeg'>", "sample.jpg"),
    ],
)
def test_a_value_follows_what_the_page_spells_out(visit, site, html, typed):
    site.replaced["/page"] = f"<!doctype html>{html}"
    exploration = Exploration(visit("page"), Budget(1))
    assert exploration.value_for(exploration.screen.find("#it")).removesuffix("<date>") == typed


def test_every_tool_is_offered_the_form_of_a_dialog(visit, site):
    nested = "<div>" * 6 + "<input id=name>" + "</div>" * 6
    site.replaced["/page"] = f"{nested}<footer><button>Cancel</button><button id=go>Save</button>"
    assert "submit #go" in offered(visit("page"))
