"""Runs a tool that is another program, while the referee only watches."""

from contextlib import ExitStack, closing
from typing import Any

from guisweep_workers.drivers.driver import Driver
from guisweep_workers.drivers.harness import ToolHarness
from guisweep_workers.runner.gui import GuiRunner, RunTool
from guisweep_workers.tools.outside import OutsideTool


class OutsideRunner(GuiRunner[OutsideTool]):
    """The runner of an `OutsideTool`."""

    _harness: ToolHarness

    def open(self, stack: ExitStack) -> Driver:
        """Open the app in a separate browser, because the tool may change any setting."""
        from guisweep_workers.drivers.web.browsers.chromium.browser import LentChromium

        browser = stack.enter_context(closing(LentChromium()))
        driver = stack.enter_context(closing(self.resources.open(self.trial.app, browser)))
        self._harness = driver.harness()
        return driver

    def step_options(self, driver: Driver) -> dict[str, Any]:
        take_steps = self._harness.take_steps
        return {"sees_steps": take_steps is not None, "outside_steps": take_steps}

    def attach(self, stack: ExitStack, driver: Driver) -> RunTool:
        trial, seconds = self.trial, self.trial.budget.seconds
        assert seconds, "the launcher refuses an outside tool without a budget in seconds"
        attached = self.tool.attached(self._harness, trial.tool.folder, trial.seed, seconds)
        return stack.enter_context(attached).run
