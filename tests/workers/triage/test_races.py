"""A script sends a form twice without waiting only if its fault needs the race."""

import math

import pytest

from guisweep_workers.core.model import RESTART, Action, Fault, Kind, Screen, Widget
from guisweep_workers.core.moves import Move
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.triage.replayer import FaultReplayer
from guisweep_workers.triage.shrinking import Reproduction, shrink

FAULT = Fault("overdrawn", "property", "The balance is negative")
ONCE, TWICE = Action(Kind.SUBMIT, "#pay"), Action(Kind.SUBMIT, "#pay", twice=True)


class Wallet(Driver):
    def __init__(self, payments, needs_race):
        self.allowed, self.needs_race = payments, needs_race
        self.sent, self.has_raced = 0, False

    def observe(self):
        return Screen("/", (Widget("#pay", "button"),))

    def perform(self, action):
        self.sent = 0 if action == RESTART else self.sent + 1 + action.twice
        self.has_raced = action.twice
        return True

    def faults(self):
        return [FAULT] * (self.sent > self.allowed and self.has_raced >= self.needs_race)


@pytest.mark.parametrize(
    ("wallet", "script"),
    [(Wallet(0, False), [ONCE]), (Wallet(1, False), [ONCE, ONCE]), (Wallet(1, True), [TWICE])],
)
def test_a_race_stays_in_a_script_only_if_it_is_needed(wallet, script):
    replayer = FaultReplayer(wallet)
    replayer.deadline = math.inf
    reproduction = Reproduction(replayer.attempt([Move("/", TWICE, "/")], FAULT))
    shrink(reproduction, FAULT, replayer)
    assert reproduction.replayed.steps == script
