"""Recorded tests in a real browser."""

import json
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import pytest
from trials import Record

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.trial import Budget, Component, Trial
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.runner import run_trial
from guisweep_workers.scripts.format import read_script
from guisweep_workers.tools.recordings import follow_recordings

DATA = Path(__file__).parents[1] / "scripts/data"
FIELDS = (
    ('input[name="who"]', "ada"),
    ('input[name="password"]', "${oc.env:APP_SEED_PASSWORD}"),
    ('select[name="plan"]', "p"),
    ('input[name="news"]', "true"),
)


def follow(driver, *files):
    with Exploration(driver, Budget(50), record := Record()) as exploration:
        follow_recordings(exploration, files, exploration.step)
    return record


def side(tmp_path, *commands):
    steps = [dict(zip(("command", "target", "value"), c, strict=False)) for c in commands]
    project = {"url": "http://elsewhere.test", "tests": [{"name": "t", "commands": steps}]}
    (file := tmp_path / "a.side").write_text(json.dumps(project))
    return file


@pytest.mark.parametrize("name", ["signup.side", "signup.json", "signup.yaml"])
def test_every_format_becomes_the_drivers_own_actions(visit, name):
    driver = visit("blank.html")
    record = follow(driver, DATA / name)
    assert record.actions == [
        Action(Kind.GOTO, "/seeds/signup.html"),
        Action(Kind.CLICK, 'a[href="/seeds/signup.html?basket"]'),
        Action(Kind.SUBMIT, 'button:text("Join now")', fields=FIELDS),
        Action(Kind.CLICK, '#host >>> button:text("Finish")'),
    ]
    assert record.tags == {"seeded": "true"}
    assert "correct horse" in driver.session.gestures.passwords.values()
    assert "correct horse" not in repr(record)


def test_steps_that_match_nothing_are_reported_and_the_rest_go_on(visit, site, tmp_path):
    file = side(
        tmp_path,
        ("click", "linkText=Nowhere"),
        ("executeScript", "fetch('/ran')"),
        ("click", "css=.intro, button"),
        ("click", "linkText=Log out"),
        ("open", "http://other.test/"),
        ("open", "/private"),
        ("select", "name=plan", "label=Gold plan"),
        ("click", "css=]["),
        ("type", "name=who", "${generated}"),
        ("sendKeys", "name=who", "ada${KEY_ENTER}"),
    )
    record = follow(visit("seeds/signup.html", exclude={"urls": ["/private"]}), file)
    reasons = [
        "nothing on /seeds/signup.html fits Nowhere",
        "runs no scripts",
        "hidden, disabled or no control",
        "logs out",
        "another site",
        "excludes its address",
        "no such option",
        "nothing on",
        "'generated' gets its value only when",
    ]
    lines = record.files["tool/unmatched.txt"].decode().splitlines()
    for number, (line, reason) in enumerate(zip(lines, reasons, strict=True), 1):
        assert line.startswith(f"a.side, test 't', command {number} (")
        assert reason in line
    assert lines[0] in record.tags["warning/seeds"]
    assert record.actions == [Action(Kind.SUBMIT, 'button:text("Join now")', fields=FIELDS[:1])]
    assert not {"/ran", "/private"} & set(site.paths)


def test_a_button_that_typing_enables_is_still_pressed(visit, site, tmp_path):
    site.replaced["/page"] = """<!doctype html><form action="/status/200">
        <input name="q" oninput="go.disabled = false"><button id="go" disabled>Go</button>"""
    follow(visit("page"), side(tmp_path, ("type", "name=q", "x"), ("click", "id=go")))
    assert "/status/200" in site.paths


def test_a_fault_behind_a_seeds_password_is_replayed_and_keeps_it_secret(
    resources, shipped, site, tmp_path
):
    site.replaced["/page"] = """<!doctype html><input id="key" type="password">
        <button id="go" onclick="if (key.value === 'correct horse') throw Error(key.value)">Go"""
    seed = side(tmp_path, ("type", "id=key", "correct horse"), ("click", "id=go"))
    tool = shipped("tool", "fuzzer", seeds=str(seed))
    app = Component("page", {"url": f"{site.url}/page", "coverage": []})
    run_trial(Trial(tool, app, Budget(3), shrink_seconds=60), resources, record := Record())
    assert [fault["verdict"] for fault in record.faults] == ["reproducible"]
    assert "APP_SEED_PASSWORD" in record.files["tool/corpus.yaml"].decode()
    assert "correct horse" not in repr(record)


def said(site):
    """What the page has reported with `say`."""
    return [unquote(path).removeprefix("/said/") for path in site.paths if "/said/" in path]


SAY = "<!doctype html><script>say = (text) => fetch('/said/' + text)</script>"


def test_selenium_ide_appends_answers_prompts_and_enters_frames(visit, site, tmp_path):
    site.replaced["/inner"] = f"""{SAY}<input id="q" oninput="say('inner ' + value)">"""
    site.replaced["/page"] = f"""{SAY}<input id="q" value="a"><input id="p" type="password">
        <iframe src="/blank.html"></iframe><iframe id="second" src="/inner"></iframe>
        <button id="ask" onclick="say([q.value, p.value, prompt('?', 'default')])">Ask</button>"""
    file = side(
        tmp_path,
        ("sendKeys", "id=q", "b"),
        ("sendKeys", "id=q", "c"),
        ("type", "id=p", "first half"),
        *(("selectFrame", "index=1"), ("type", "id=q", "1"), ("selectFrame", "relative=parent")),
        *(("selectFrame", "id=second"), ("sendKeys", "id=q", "2"), ("selectFrame", "relative=top")),
        ("sendKeys", "id=p", " and second"),
        *(("click", "id=ask"), ("answerPrompt", "Ada")),
        *(("answerOnNextPrompt", "Bob"), ("click", "id=ask")),
        *(("selectFrame", "index=0"), ("type", "id=q", "nowhere")),
    )
    record = follow(visit("page"), file)
    asked = [f"abc,first half and second,{name}" for name in ("Ada", "Bob")]
    assert list(dict.fromkeys(said(site))) == ["inner 1", "inner 12", *asked]
    assert record.files["tool/unmatched.txt"].decode().count("command") == 1
    assert "first half" not in repr(record)


def test_chromes_recorder_hovers_right_clicks_and_presses_chords(visit, site, tmp_path):
    site.replaced["/inner"] = f"""{SAY}<button id="b" onclick="say('inner')">In</button>"""
    site.replaced["/page"] = f"""{SAY}<p id="text">Text</p><button id="b">Out</button>
        <iframe src="/inner"></iframe><script>
        for (const type of ["mousemove", "contextmenu"])
          addEventListener(type, ({{ target }}) => target.id && say(`${{type}} ${{target.id}}`));
        addEventListener("keydown", (event) => event.ctrlKey && event.key === "k" && say("chord"));
        </script>"""
    steps = [
        {"type": "hover", "selectors": ["#b"]},
        {"type": "click", "selectors": ["#text"], "button": "secondary"},
        *({"type": "keyDown", "key": key} for key in ("Control", "k")),
        {"type": "click", "selectors": ["#b"], "frame": [0]},
    ]
    (file := tmp_path / "a.json").write_text(json.dumps({"steps": steps}))
    assert "tool/unmatched.txt" not in follow(visit("page"), file).files
    assert {"mousemove b", "contextmenu text", "chord", "inner"} <= set(said(site))


@pytest.mark.parametrize(
    "last",
    [
        "goto: /page",
        "click: '#text'",
        "click: '#q'",
        "double_click: '#b'",
        "right_click: '#b'",
        "hover: '#b'",
        "enter: '#t'",
        "click: '#card'",
        "{drag: '#b', value: '#card'}",
        "{submit: '#f', fields: {'#f': a}}",
    ],
)
def test_a_seed_takes_the_last_step_that_a_replay_takes(visit, site, tmp_path, last):
    site.replaced["/page"] = """<!doctype html><p id="text">Text</p><input id="q">
        <button id="b">Go</button><form onsubmit="return false"><textarea id="t"></textarea>
        <input id="f"><button>Send</button></form><div id="card"><b>Card</b></div>"""
    (file := tmp_path / "a.yaml").write_text(f"- click: '#b'\n- {last}\n")
    first, taken = follow(visit("page"), file).actions
    assert (first, replace(taken, value=taken.value or None)) == read_script(file).steps


@pytest.mark.parametrize(
    "tool",
    ["crawler", *(pytest.param(name, marks=pytest.mark.slow) for name in ("fuzzer", "scout"))],
)
def test_a_seed_reaches_a_late_container_but_none_with_an_excluded_part(
    resources, shipped, site, tmp_path, tool
):
    site.replaced["/page"] = """<!doctype html><div id="risky"><button class="no">No</button></div>
        <button id="b" onclick="this.innerText = 'Went'; setTimeout(() => (late.hidden = 0), 900)">
        Go</button><div id="late" hidden><b>Late</b></div><script>
        addEventListener("mouseup", ({ target }) => { if (target === late) throw Error("late") })
        </script>"""
    (seed := tmp_path / "a.yaml").write_text("[click: '#risky', click: '#b', click: '#late']")
    config = {"url": f"{site.url}/page", "coverage": [], "exclude": {"selectors": [".no"]}}
    trial = Trial(shipped("tool", tool, seeds=str(seed)), Component("page", config), Budget(3))
    run_trial(trial, resources, record := Record())
    assert [action.target for action in record.actions[:2]] == ["#b", "#late"]
    assert ["late" in fault["message"] for fault in record.faults] == [True]
    assert "excludes it" in record.files["tool/unmatched.txt"].decode()
