from driving import do, offered, texts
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


def test_a_form_whose_button_is_disabled_is_sent_from_its_field(visit):
    driver = visit("forms/disabled_button.html")
    assert offered(driver) == ['type input[name="word"]', 'submit input[name="word"]']
    do(driver, 'submit input[name="word"]', fields=(("input", "hello"),))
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
