"""The copy of an app on which scripts are replayed."""

from typing import Any

from guisweep_workers.core.model import RESTART, Action, Fault
from guisweep_workers.core.outcomes import Outcomes
from guisweep_workers.core.trial import Trial
from guisweep_workers.drivers.driver import TrialDriver
from guisweep_workers.entry.resources import ActorResources


class ReplayDriver:
    """A driver of the unmeasured app. A restart takes the copy that was started ahead, if any."""

    def __init__(self, trial: Trial, resources: ActorResources, finder: TrialDriver | None) -> None:
        self._trial, self._resources, self._finder = trial, resources, finder
        self._outcomes = Outcomes()  # of the copies that have been closed
        self._is_untouched = True
        self._open()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._driver, name)

    @property
    def outcomes(self) -> Outcomes:
        """How the requests of all its replays fared."""
        outcomes = Outcomes()
        outcomes.add(self._outcomes)
        if reach := getattr(self._driver, "reach", None):
            outcomes.add(reach.outcomes)
        return outcomes

    def faults(self) -> list[Fault]:
        self._is_untouched = False
        return self._driver.faults()

    def perform(self, action: Action) -> bool:
        was_untouched, self._is_untouched = self._is_untouched, False
        if action != RESTART or not (
            was_untouched or self._resources.has_spare_for(self._trial.app)
        ):
            return self._driver.perform(action)
        if not was_untouched:
            self._outcomes = self.outcomes
            self._driver.close()
            self._open()
        return True

    def close(self) -> None:
        self._driver.close()

    def _open(self) -> None:
        self._driver = self._resources.open(self._trial.app, self._trial.browser, measure=False)
        if self._finder:
            self._driver.learn_from(self._finder)


def lift_guard(driver: object) -> None:
    """Let a script that its user has chosen do all that it says, on an app that keeps its data."""
    getattr(driver, "lift_guard", lambda: None)()
