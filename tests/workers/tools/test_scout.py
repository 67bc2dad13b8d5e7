"""Each of scout's parts, on an app that needs it."""

from dataclasses import replace
from statistics import median

import pytest
from sketches import Sketch, button, field, link, submit, text
from trials import explore

from guisweep_workers.core.events import Stepped
from guisweep_workers.core.model import Kind
from guisweep_workers.simulated.maze import Maze
from guisweep_workers.tools.random import RandomTool
from guisweep_workers.tools.scout.tool import Scout

SEEDS = range(3)
NAMES = ["ash", "box", "elm", "fig", "fir", "oak", "yew", "bay"]


def urls(record):
    return [step.url for step in record.of(Stepped)]


def sent(record):
    return [dict(action.fields) for action in record.actions if action.kind is Kind.SUBMIT]


def test_it_finds_more_of_a_maze_than_random_choice():
    def states(tool):
        return median(explore(tool, Maze(layout=s), seed=s).series("states")[-1] for s in SEEDS)

    assert states(Scout()) > 1.5 * states(RandomTool())


@pytest.mark.parametrize("coverage", [False, True])
def test_coverage_is_read_only_when_asked_for(coverage):
    assert ("coverage_feedback" in explore(Scout(coverage=coverage), steps=20).tags) == coverage


def hub(place, action):
    return place, [link(f"/{name}") for name in NAMES] if place == "/" else [text(place)]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_link_once_seen_is_opened_from_anywhere(seed):
    def pages(**settings):
        return len(set(urls(explore(Scout(**settings), Sketch(hub), 8, seed=seed))) - {"/"})

    assert (pages(), pages(addresses=False)) == (8, 4)


def test_it_does_without_addresses_once_one_is_refused():
    record = explore(Scout(), Sketch(hub, has_addresses=False), 20)
    assert len(set(urls(record))) == 9
    assert [action.kind for action in record.actions].count(Kind.GOTO) == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_navigation_bar_is_learned_once(seed):
    def site(place, action):
        bar = [link(f"/{name}") for name in NAMES] + [button(name) for name in NAMES]
        return place, [*bar, button(f"own{place}")]

    def reached(**settings):
        record = explore(Scout(**settings), Sketch(site), 50, seed=seed)
        return len({action.target for action in record.actions if "own" in action.target})

    assert reached() >= 8 > reached(sharing=False)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_wizard_is_followed_to_its_end_before_other_pages(seed):
    def site(place, action):
        if action:
            return "/order/pay", [link("/order/done"), link("/")]
        return place, [submit(), *hub("/", None)[1]] if place == "/" else [text(place)]

    assert "/order/done" in urls(explore(Scout(), Sketch(site), 3, seed=seed))


def picky(is_good, complaint, *fields):
    def site(place, action):
        if action and action.kind is Kind.SUBMIT:
            if is_good(dict(action.fields)):
                return "/thanks", [text("Thanks")]
            return place, [*fields, text(complaint, complaint=True), submit()]
        return place, [*fields, submit()] if place == "/" else [text("Thanks")]

    return Sketch(site)


@pytest.mark.parametrize(
    ("name", "is_good", "complaint"),
    [
        ("floor", str.isdigit, "Floor must be a number"),
        ("start", lambda value: value.count("/") == 2, "Start is no valid date"),
        ("postcode", lambda value: value == "10001", "That postcode is not valid"),
        ("postcode", lambda value: value == "N1 9GU", "That postcode is not valid"),
    ],
)
def test_a_refused_field_is_mended_and_the_others_are_left(name, is_good, complaint):
    fields = field("title", required=True), field(name, required=True), field("note")
    app = picky(lambda values: is_good(values[f"#{name}"]), complaint, *fields)
    record = explore(Scout(), app, 3)
    assert "/thanks" in urls(record)
    taken = next(n for n, values in enumerate(sent(record)) if is_good(values[f"#{name}"]))
    assert all(values["#title"].startswith("quokka ") for values in sent(record)[: taken + 1])


def test_only_the_required_of_numbered_fields_are_filled_at_first():
    fields = field("line1", required=True), field("line2"), field("line3", required=True)
    assert list(sent(explore(Scout(), picky(bool, "", *fields), 1))[0]) == ["#line1", "#line3"]


def test_an_accepted_form_then_gets_one_bad_field_at_a_time():
    fields = [field(name, required=True, type="number") for name in ("width", "height")]
    tries = sent(explore(Scout(), picky(bool, "", *fields), 20))
    bad = [{item for item in values.items() if not 0 < int(item[1] or 0) < 99} for values in tries]
    assert (bad[0], max(map(len, bad))) == (set(), 1)
    assert {(f.locator, value) for f in fields for value in ("0", "-1")} <= set().union(*bad)


def long_fields(is_good):
    fields = [field(name, required=True) for name in ("title", "note", "remark")]
    tries = sent(explore(Scout(), picky(is_good, "Too long", *fields), 40))
    return [long for values in tries if (long := {k for k, v in values.items() if len(v) > 200})]


def test_all_free_text_is_made_long_at_once():
    assert long_fields(bool)[0] == {"#title", "#note", "#remark"}


def test_each_field_is_made_long_alone_if_all_together_were_refused():
    tries = long_fields(lambda values: len(values["#title"]) < 200)
    assert {"#note"} in tries
    assert {"#remark"} in tries


def test_a_search_box_goes_on_with_its_tries_on_the_next_page():
    def site(place, action):
        onward = f"/{NAMES[len(seen) % len(NAMES)]}" if action else place
        seen.extend(filter(None, [action]))
        return onward, [field("query"), replace(submit(), posts=False)]

    seen = []
    first, second = sent(explore(Scout(), Sketch(site), 2))
    assert "'" not in first["#query"]
    assert "'" in second["#query"]


def test_a_code_that_the_app_has_shown_is_entered():
    fields = text("Use the voucher SPRING24"), field("voucher")
    app = picky(lambda values: values["#voucher"] == "SPRING24", "No such voucher", *fields)
    assert "/thanks" in urls(explore(Scout(), app, 4))


def test_an_apps_text_never_becomes_a_reference_to_our_environment():
    bait = "${oc.env:HOME}"
    options = {"type": "select", "options": ("a", bait, "b")}
    fields = field("title", value=f"old {bait}", filled=True), field("kind", **options)
    app = picky(bool, "", *fields, field("loose", form="", **options))
    actions = explore(Scout(), app, 60).actions
    assert any(action.value == "b" for action in actions)
    assert bait not in repr(actions)


@pytest.mark.parametrize("seed", SEEDS)
def test_each_option_of_a_dialog_is_confirmed_though_no_state_returns(seed):
    formats, exported, edits = ("png", "pdf", "svg", "gif"), set(), []

    def editor(place, action):
        target, (_, *chosen) = action and action.target, place.split()
        edits.append(text("".join("ab"[int(bit)] for bit in f"{len(edits):b}")))
        if target == "#ok":
            exported.update(chosen)
        if target in ("#dialog", "#format"):
            choice = field("format", form="", type="select", options=formats, value="png")
            return f"/ {action.value or 'png'}", [choice, button("ok"), edits[-1]]
        return "/", [button("dialog"), button("zoom"), edits[-1]]

    explore(Scout(), Sketch(editor), 16, seed=seed)
    assert exported >= {"pdf", "svg", "gif"}


def test_it_runs_into_a_planted_fault_on_android(notes):
    record = explore(Scout(), notes(), 80)
    assert len(set(urls(record))) >= 10
    assert record.series("faults")[-1] >= 1
