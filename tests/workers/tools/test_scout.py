"""Each of scout's parts, on an app that needs it."""

from dataclasses import replace
from statistics import median

import pytest
from sketches import Sketch, button, field, link, submit, text
from trials import explore

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import Stepped
from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.trial import Budget
from guisweep_workers.core.words import word_meanings
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.simulated.maze import Maze
from guisweep_workers.tools.app_model.screen_reader import ScreenReader
from guisweep_workers.tools.random import RandomTool
from guisweep_workers.tools.scout.fitting import fit
from guisweep_workers.tools.scout.priors import SHIPPED, Priors
from guisweep_workers.tools.scout.samples import Sample, Samples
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
        return place, [*bar, button(f"local{place}")]

    record = explore(Scout(), Sketch(site), 40, seed=seed)
    assert len({action.target for action in record.actions if "local" in action.target}) >= 8


@pytest.mark.parametrize("seed", SEEDS)
def test_a_wizard_is_followed_to_its_end_before_other_pages(seed):
    def site(place, action):
        if action:
            return "/order/pay", [link("/order/done"), link("/")]
        return place, [submit(), *hub("/", None)[1]] if place == "/" else [text(place)]

    assert "/order/done" in urls(explore(Scout(), Sketch(site), 3, seed=seed))


def picky(is_good, error, *fields):
    def site(place, action):
        if action and action.kind is Kind.SUBMIT:
            if is_good(dict(action.fields)):
                return "/thanks", [text("Thanks")]
            return place, [*fields, text(error, complaint=True), submit()]
        return place, [*fields, submit()] if place == "/" else [text("Thanks")]

    return Sketch(site)


@pytest.mark.parametrize(
    ("name", "is_good", "error"),
    [
        ("floor", str.isdigit, "Floor must be a number"),
        ("start", lambda value: value.count("/") == 2, "Start is no valid date"),
        ("postcode", lambda value: value == "10001", "That postcode is not valid"),
        ("postcode", lambda value: value == "N1 9GU", "That postcode is not valid"),
    ],
)
def test_a_refused_field_is_corrected_and_the_others_are_left(name, is_good, error):
    fields = field("title", required=True), field(name, required=True), field("note")
    app = picky(lambda values: is_good(values[f"#{name}"]), error, *fields)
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
            exported.update(dict(action.fields).values() or chosen)
        if target in ("#dialog", "#format"):
            choice = field("format", form="", type="select", options=formats, value="png")
            return f"/ {action.value or 'png'}", [choice, button("ok"), edits[-1]]
        return "/", [button("dialog"), button("zoom"), edits[-1]]

    explore(Scout(), Sketch(editor), 16, seed=seed)
    assert exported >= {"pdf", "svg", "gif"}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_routers_link_is_opened_by_its_address(seed):
    def site(place, action):
        place = action.target[1:] if action else place
        links = [replace(button(f"/{name}"), tag="a", href=f"/{name}") for name in NAMES]
        return place, links if place == "/" else [text(place)]

    assert len(set(urls(explore(Scout(), Sketch(site), 8, seed=seed)))) == 8


@pytest.mark.parametrize(("stands", "is_error"), [(True, False), (False, True)])
def test_a_warning_that_came_with_its_page_is_no_form_error(stands, is_error):
    def site(place, action):
        warning = [text("This setup is invalid", complaint=True)] * bool(stands or action)
        return place, [*warning, field("title"), submit()]

    with Exploration(Sketch(site), Budget(1)) as exploration:
        reader = ScreenReader(dialogs=True)
        before = reader.read(exploration.screen)
        step = reader.read_step(exploration.step(Action(Kind.SUBMIT, "#send")), before)
    assert step.screen.widgets[0].complaint == is_error


@pytest.mark.parametrize(("forms", "is_sent"), [(True, True), (False, False)])
def test_a_dialog_whose_button_waits_for_its_fields_is_sent(forms, is_sent):
    def site(place, action):
        save = replace(button("Save"), clickable=False, shape="button disabled")
        return place, [field("title", form=""), field("note", form=""), save, button("Cancel")]

    values = sent(explore(Scout(forms=forms), Sketch(site), 3))
    assert any(fields.get("#title") and fields.get("#note") for fields in values) == is_sent


def test_a_page_is_reloaded_after_many_steps_in_it():
    def editor(place, action):
        edits.append(action)
        return "/", [button(f"{NAMES[len(edits) % 8]}-{NAMES[len(edits) // 8 % 8]}"), *bar]

    edits, bar = [], [button(f"{one} {other}") for one in NAMES for other in NAMES]
    kinds = [action.kind for action in explore(Scout(), Sketch(editor), 110).actions]
    assert kinds.index(Kind.RESET) == 101


def test_it_runs_into_a_planted_fault_on_android(notes):
    record = explore(Scout(), notes(), 80)
    assert len(set(urls(record))) >= 10
    assert record.series("faults")[-1] >= 1


@pytest.mark.parametrize("seed", SEEDS)
def test_a_toggle_that_hid_untried_controls_is_undone(seed):
    def editor(place, action):
        if action and action.target == "#palette":
            place = "/" if "shut" in place else "/ shut"
        is_shut.append("shut" in place or (not action and is_shut[-1]))  # A reload leaves it.
        tools = [] if is_shut[-1] else [button(name) for name in NAMES]
        return "/ shut" if is_shut[-1] else "/", [button("palette"), *tools]

    is_shut = [False]
    pressed = {a.target for a in explore(Scout(), Sketch(editor), 16, seed=seed).actions}
    assert pressed >= {f"#{name}" for name in NAMES}


class Projects(Sketch):
    """Its project's pages are there only after a project was made, until a restart."""

    def __init__(self):
        self.has_project, self.missing = False, 0
        super().__init__(self.show)

    def show(self, place, action):
        self.has_project |= bool(action and action.kind is Kind.SUBMIT)
        self.missing += place != "/" and not self.has_project
        pages = [link(f"/project/{name}") for name in NAMES] * self.has_project
        return place, [submit(), *pages] if place == "/" else [text(place)]

    def perform(self, action):
        self.has_project &= action.kind is not Kind.RESTART
        return super().perform(action)


@pytest.mark.parametrize("seed", SEEDS)
def test_after_a_restart_it_recreates_what_a_page_needs(seed):
    record = explore(Scout(episode_steps=5), app := Projects(), 25, seed=seed)
    assert Kind.RESTART in {action.kind for action in record.actions}
    assert (len(set(urls(record))), app.missing) == (9, 0)


class Remembered(Sketch):
    def match(self, step):
        return Action(step.kind, step.value)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_later_run_goes_first_to_what_is_new_and_then_to_what_was_left(seed, tmp_path):
    first = explore(Scout(), Sketch(hub), 5, seed=seed)
    (model := tmp_path / "model.json").write_bytes(first.files["tool/model.json"])

    def grown(place, action):
        return place, hub(place, action)[1] + [link("/gum")] * (place == "/")

    later = urls(explore(Scout(model=model), Remembered(grown), 4, seed=seed))
    assert later[0] == "/gum"
    assert set(later[1:]) == {f"/{name}" for name in NAMES} - set(urls(first))


@pytest.mark.parametrize("key", ["model", "priors"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[]", "is not"),
        ('{"format": 2}', "Upgrade"),
        ('{"weights": {"a": {"b": 1e999}}}', "is not"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, key, content, message):
    (file := tmp_path / "file.json").write_text(content)
    with pytest.raises(InputError, match=message):
        Scout.parse({key: str(file)}, "scout")


def test_fitted_priors_prefer_what_gained_and_what_led_to_it(tmp_path):
    tries = []
    for _ in range(20):
        tries.append(Sample("new control", {"menu": 1}, None))
        tries.append(Sample("new control", {"item": 1}, len(tries) - 1, code=9))
        tries.append(Sample("new control", {"dull": 1}, None))
    priors = fit([Samples(tries=tries)])
    item, menu, dull = (
        priors.expected_gain("new control", {"bias": 1, name: 1})
        for name in ("item", "menu", "dull")
    )
    assert menu / item == pytest.approx(0.35, rel=0.1)
    assert dull < 0.1 * item


def test_its_samples_can_be_read_and_name_the_try_that_revealed_them(tmp_path):
    record = explore(Scout(samples=True), steps=60)
    (file := tmp_path / "samples.json").write_bytes(record.files["tool/samples.json"])
    tries = Samples.read(file).tries
    assert {sample.family for sample in tries} <= set(Priors.read(SHIPPED).weights)
    assert any(sample.opener is not None for sample in tries)


@pytest.mark.parametrize(
    ("words", "meaning"),
    [
        ("Eintrag löschen", "delete"),
        ("form-0-DELETE", "delete"),
        ("İptal", "cancel"),
        ("Сохранить", "confirm"),
        ("このフィールドは必須です。", "refusal missing"),
        ("Saisissez un nombre entier.", "number type"),
    ],
)
def test_words_are_matched_by_their_meaning(words, meaning):
    assert word_meanings(words) == {*meaning.split()}


def test_a_word_inside_another_means_nothing():
    assert not word_meanings("Address book, feedback and newsletter")
