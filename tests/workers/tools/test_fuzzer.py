from itertools import pairwise

from trials import explore

from guisweep_workers.apps.maze import Maze
from guisweep_workers.model import BACK, RESET, Action, Field, Kind, Screen, Step, Widget
from guisweep_workers.tools.fuzzer import Fuzzer
from guisweep_workers.tools.state_graph import StateGraph

SEND = Action(Kind.SUBMIT, "#send")


class Form(Maze):
    """A form of three fields, whose sending shows another screen."""

    sent = False

    def observe(self):
        if self.sent:
            return Screen("/sent", ())
        fields = [Widget(f"#{name}", "input", input=Field(name=name), form="f") for name in "abc"]
        return Screen("/", (*fields, Widget("#send", "button", "", True, (SEND,), form="f")))

    def perform(self, action):
        self.sent = action.kind is Kind.SUBMIT
        return True


def test_a_value_mutant_changes_one_field_of_its_seed():
    actions = explore(Fuzzer(value_share=1), Form(), 200).actions
    seed = next(action for action in actions if action.fields)
    forms = [after for before, after in pairwise(actions) if before == RESET and after.fields]
    changes = [len(set(form.fields) - set(seed.fields)) for form in forms]
    assert changes.count(1) > len(changes) / 2


def test_a_known_action_that_leads_somewhere_new_scores():
    here, there, elsewhere = (Screen("/", (), (SEND, BACK), state) for state in "abc")
    graph = StateGraph(here)
    outcomes = [graph.record("a", Step(SEND, end)) for end in (there, there, elsewhere, there)]
    assert outcomes == [False, False, True, False]
