"""Decides from an outside tool's activity whether it worked on the app at all."""

from dataclasses import dataclass

# A tool that is slow, or waits for a slow page, still acts within this time.
LONG_PAUSE_SECONDS = 20
# A run that ends by itself after fewer actions has not explored, even if the app is small.
FEW_ACTIONS = 3
MANY_EXITS = 3


@dataclass
class Activity:
    """When an outside tool acted and when it exited, on the trial's clock."""

    actions: int = 0
    _last_action_at: float = 0.0
    _long_pauses: float = 0.0  # their total length
    _run_began_at: float = 0.0
    _actions_before_run: int = 0
    _futile_runs: int = 0  # those that ended by themselves after too few actions
    _futile_seconds: float = 0.0

    def note_actions(self, total: int, seconds: float) -> None:
        if total > self.actions:
            self._long_pauses += self._long_pause(seconds)
            self.actions, self._last_action_at = total, seconds

    def note_end(self, seconds: float, *, has_exited: bool) -> None:
        """Note that a run of the command is over. Unless it `has_exited`, guisweep ended it."""
        if has_exited and self.actions - self._actions_before_run < FEW_ACTIONS:
            self._futile_runs += 1
            self._futile_seconds += seconds - self._run_began_at
        self._run_began_at, self._actions_before_run = seconds, self.actions

    def stall_reason(self, budget: float) -> str:
        """Say in a sentence why the tool counts as stalled, or return "" if it worked."""
        if not self.actions:
            return "The tool did nothing to the app."
        if self._futile_runs >= MANY_EXITS and self._futile_seconds > budget / 2:
            return f"The tool kept exiting after fewer than {FEW_ACTIONS} actions."
        if self._long_pauses + self._long_pause(budget) > budget / 2:
            return "The tool did nothing to the app for most of the budget."
        return ""

    def _long_pause(self, until: float) -> float:
        pause = until - self._last_action_at
        return pause if pause >= LONG_PAUSE_SECONDS else 0.0
