"""Replaying and shrinking, on apps in memory."""

import itertools

import pytest
from sketches import Sketch, button
from trials import Record

from guisweep_workers.core import fault_identity as identity
from guisweep_workers.core.findings import Finding, Verdict
from guisweep_workers.core.known import KnownIds
from guisweep_workers.core.model import Action, Kind, Screen, Widget
from guisweep_workers.core.moves import Move
from guisweep_workers.core.trial import Budget, Trial
from guisweep_workers.entry.resources import ActorResources
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.runner import run_trial
from guisweep_workers.simulated.maze import Maze
from guisweep_workers.tools.random import RandomTool
from guisweep_workers.triage.replayer import FaultReplayer
from guisweep_workers.triage.shrinking import guesses
from guisweep_workers.triage.verdicts import triage

FAULT = identity.exception("Error: boom")


class Orders(Maze):
    """Cancelling an order twice fails. An order needs a full cart, and each gets a new address."""

    def __init__(self, fails=None):
        super().__init__()
        self.fails = fails or itertools.repeat(True)
        self.restarts = -1
        self.perform(Action(Kind.RESTART))

    def observe(self):
        names = ["#cancel", "#home"] if self.url != "/" else ["#add", "#empty", "#buy", "#idle"]
        widgets = (Widget(name, "b", "", True, (Action(Kind.CLICK, name),)) for name in names)
        return Screen(self.url, tuple(widgets))

    def perform(self, action):
        if action.kind is Kind.RESTART:
            self.url, self.full, self.cancels = "/", False, {}
            self.restarts += 1
        elif action.kind is Kind.GOTO:
            self.url = action.target if action.target in self.cancels else "/"
        elif action.target and not self.observe().find(action.target):
            return False
        elif action.target in ("#add", "#empty"):
            self.full = action.target == "#add"
        elif action.target == "#buy" and self.full:
            self.url, self.full = f"/orders/{len(self.cancels) + 1}", False
            self.cancels[self.url] = 0
        elif action.target == "#cancel":
            self.cancels[self.url] += 1
            if self.cancels[self.url] > 1 and next(self.fails):
                self._faults.append(identity.http_error_fault(500, "POST", self.url))
        elif action.target in ("#home", ""):
            self.url = "/"
        return True


def random_finding(seed):
    with Exploration(Orders(), Budget(steps=1000), seed=seed) as exploration:
        RandomTool().run(exploration)
    (finding,) = exploration.board.findings.values()
    return finding


def test_a_move_from_a_page_that_no_address_opens_is_taken_where_its_widget_shows():
    def site(place, action):
        buttons = [button("refuse"), button("boom")]
        return ("/refused", buttons) if action else (place, buttons * (place == "/"))

    class Refusing(Sketch):
        def perform(self, action):
            self.raised = [FAULT] * (action.target == "#boom")
            return super().perform(action)

        def faults(self):
            return vars(self).pop("raised", [])

    refuse, boom = (Action(Kind.CLICK, name) for name in ("#refuse", "#boom"))
    moves = Move("/", refuse, "/refused"), Move("/refused", boom, "/refused")
    finding = Finding(FAULT, 2, 1, moves)
    list(triage([finding], FaultReplayer(Refusing(site)), 60, {}))
    assert finding.steps == (boom,)


@pytest.mark.parametrize("seed", range(10))
def test_a_long_history_shrinks_to_the_shortest_script(seed):
    finding = random_finding(seed)
    list(triage([finding], FaultReplayer(Orders()), 60, {}))
    assert [step.target for step in finding.steps] == ["#add", "#buy", "#cancel", "#cancel"]
    assert (finding.verdict, finding.is_minimal) == (Verdict.REPRODUCIBLE, True)


@pytest.mark.parametrize("pattern", [[False], [True, False]])
def test_a_fault_that_a_replay_misses_is_flaky(pattern):
    finding = random_finding(0)
    list(triage([finding], FaultReplayer(Orders(itertools.cycle(pattern))), 60, {}))
    assert finding.verdict is Verdict.FLAKY


def test_with_no_time_a_fault_is_unchecked_and_keeps_its_whole_history():
    finding, app = random_finding(0), Orders()
    list(triage([finding], FaultReplayer(app), -1, {}))
    assert (finding.verdict, len(finding.steps)) == (Verdict.UNCHECKED, finding.step)


def test_a_fault_that_an_earlier_trial_shrank_is_only_confirmed():
    known, first, second = {}, Orders(), Orders()
    list(triage([random_finding(0)], FaultReplayer(first), 60, known))
    (finding, *_) = triage([random_finding(1)], FaultReplayer(second), 60, known)
    assert (finding.verdict, len(finding.steps)) == (Verdict.REPRODUCIBLE, 4)
    assert second.restarts == 0 < first.restarts


@pytest.mark.parametrize(("seconds", "verdict"), [(0, "unchecked"), (30, "reproducible")])
def test_a_trial_keeps_a_record_and_a_script_of_each_fault(shipped, seconds, verdict):
    record = Record()
    tool, app = shipped("tool", "crawler"), shipped("app", "maze", rooms=8)
    run_trial(Trial(tool, app, Budget(2000), shrink_seconds=seconds), ActorResources(), record)
    assert [fault["verdict"] for fault in record.faults] == [verdict] * 2
    assert all(f"faults/{fault['id']}/script.yaml" in record.files for fault in record.faults)


def test_each_form_alone_with_the_last_moves_is_guessed_before_any_long_history():
    def moves(kind, *names):
        return [Move("/", Action(kind, name), "/") for name in names]

    add, search = moves(Kind.SUBMIT, "#add", "#search")
    noise, ending = moves(Kind.CLICK, *"abcdefghij"), moves(Kind.CLICK, "#open", "#remove", "#undo")
    tries = list(guesses([add, *noise, add, search, *noise, *ending]))
    assert [add, *ending] in itertools.takewhile(lambda guess: len(guess) <= 4, tries)


def test_all_that_was_done_on_the_last_page_is_an_early_guess():
    elsewhere = [Move("/a", Action(Kind.SUBMIT, f"#{name}"), "/a") for name in "abcdefghij"]
    visit = [Move("/b", Action(Kind.CLICK, f"#{name}"), "/b") for name in "abcdefghijklmnop"]
    assert next(guess for guess in guesses([*elsewhere, *visit]) if len(guess) > 4) == visit


def test_a_fault_whose_last_step_no_replay_can_take_is_unchecked_and_not_flaky():
    finding = random_finding(0)
    finding.moves = (*finding.moves[:-1], Move("/", Action(Kind.CLICK, "#used-up"), "/"))
    finding.steps = tuple(move.action for move in finding.moves)
    list(triage([finding], FaultReplayer(Orders(itertools.repeat(False))), 60, {}))
    assert (finding.verdict, finding.reason) == (
        Verdict.UNCHECKED,
        "no replay got as far as its last step",
    )


def test_a_fault_that_was_given_the_wrong_traceback_is_replayed_under_its_own_id():
    finding = random_finding(0)
    true_id, finding.fault = finding.fault.id, identity.by_code(finding.fault, "another's")
    list(triage([finding], FaultReplayer(Orders()), 60, {}))
    assert (finding.verdict, finding.replayed_as) == (Verdict.REPRODUCIBLE, true_id)
    assert KnownIds(frozenset([true_id])).covers(finding)


def test_the_screenshot_is_that_of_the_shrunk_script():
    app, finding = Orders(), random_finding(0)
    app.screenshot = lambda: repr(app.cancels).encode()
    list(triage([finding], FaultReplayer(app), 60, {}))
    assert (finding.screenshot, finding.last_url) == (b"{'/orders/1': 2}", "/orders/1")


@pytest.mark.parametrize(
    ("misses", "verdict"), [({2}, Verdict.REPRODUCIBLE), ({2, 5}, Verdict.FLAKY)]
)
def test_one_replay_that_misses_does_not_make_a_fault_flaky(misses, verdict):
    finding, replayer, numbers = random_finding(0), FaultReplayer(Orders()), itertools.count(1)
    follow = replayer.follow
    replayer.follow = lambda *script: None if next(numbers) in misses else follow(*script)
    list(triage([finding], replayer, 60, {}))
    assert (finding.verdict, next(numbers)) == (verdict, 6)


class Alarms(Sketch):
    """Each of its buttons fails once it has been armed."""

    def __init__(self):
        names = ["arm", "a", "b", "c"]
        super().__init__(lambda place, action: ("/", [button(name) for name in names]))
        self.restarts, self.is_armed = 0, False

    def perform(self, action):
        self.restarts += action.kind is Kind.RESTART
        self.is_armed = action.target == "#arm" or (
            self.is_armed and action.kind is not Kind.RESTART
        )
        fails = self.is_armed and action.target in ("#a", "#b", "#c")
        self.raised = [identity.exception(f"Error: {action.target[1:]}")] * fails
        return super().perform(action)

    def faults(self):
        return vars(self).pop("raised", [])


def test_every_new_fault_is_confirmed_before_any_restart_or_shrinking():
    def finding(name):
        moves = tuple(Move("/", Action(Kind.CLICK, target), "/") for target in ("#arm", f"#{name}"))
        return Finding(identity.exception(f"Error: {name}"), 2, 1, moves)

    app, findings = Alarms(), [finding(name) for name in "abc"]
    work = triage(findings, FaultReplayer(app), 60, {})
    list(itertools.islice(work, 3))
    assert ([f.verdict for f in findings], app.restarts) == ([Verdict.REPRODUCIBLE] * 3, 0)
    assert all(without_deadline(Alarms()).follow(f.steps, f.fault) for f in findings)
    list(work)
    assert [(len(f.steps), f.is_minimal) for f in findings] == [(2, True)] * 3


def without_deadline(app):
    replayer = FaultReplayer(app)
    replayer.deadline = float("inf")
    return replayer
