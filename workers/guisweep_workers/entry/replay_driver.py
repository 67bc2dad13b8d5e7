"""The copy of an app on which scripts are replayed."""

from typing import TYPE_CHECKING, cast

from guisweep_workers.core.model import RESTART, Action, Fault
from guisweep_workers.core.outcomes import Outcomes
from guisweep_workers.core.trial import Trial
from guisweep_workers.drivers.driver import Driver, DriverWrapper
from guisweep_workers.entry.app_kinds import web_spec
from guisweep_workers.entry.resources import ActorResources

if TYPE_CHECKING:
    from guisweep_workers.drivers.web.driver import WebDriver


class ReplayDriver(DriverWrapper):
    """Drives the app without coverage meters. A restart switches to a spare copy, if one suits.

    `finder` is the driver that explored the app. Each copy takes over what that has learned.
    """

    def __init__(self, trial: Trial, resources: ActorResources, finder: Driver | None) -> None:
        self._trial, self._resources, self._finder = trial, resources, finder
        self._closed_outcomes = Outcomes()  # of the copies that have been closed
        self._is_untouched = True
        super().__init__(self._open())

    @property
    def web(self) -> "WebDriver":
        """The current copy's driver. Only for a web app."""
        return cast("WebDriver", self.wrapped)

    @property
    def outcomes(self) -> Outcomes:
        """The outcomes of the requests of all replays so far. Only for a web app."""
        outcomes = Outcomes()
        outcomes.add(self._closed_outcomes)
        outcomes.add(self.web.reach.outcomes)
        return outcomes

    def faults(self) -> list[Fault]:
        self._is_untouched = False
        return self.wrapped.faults()

    def perform(self, action: Action) -> bool:
        was_untouched, self._is_untouched = self._is_untouched, False
        if action != RESTART or not (was_untouched or self._can_use_spare()):
            return self.wrapped.perform(action)
        if not was_untouched:
            self._closed_outcomes = self.outcomes
            self.wrapped.close()
            self.wrapped = self._open()
        return True

    def _can_use_spare(self) -> bool:
        spec = web_spec(self._trial.app)
        if spec is None or spec.restart or self.web.app.resets_by_fork:
            return False
        return self._resources.spares.suits(spec)

    def _open(self) -> Driver:
        driver = self._resources.open(self._trial.app, self._trial.browser, measure=False)
        if self._finder:
            driver.learn_from(self._finder)
        return driver
