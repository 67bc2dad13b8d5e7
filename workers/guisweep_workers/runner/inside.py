"""Runs a tool that takes each step through the referee."""

from contextlib import ExitStack, closing

from guisweep_workers.drivers.driver import Driver
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.referee.tool import Tool
from guisweep_workers.runner.gui import GuiRunner, RunTool


class InsideRunner(GuiRunner[Tool]):
    """The runner of a `Tool`."""

    def run(self) -> None:
        self.tool.prepare()
        super().run()

    def run_as_helper(self) -> None:
        """Only explore. The trial's lead agent replays the faults."""
        self.tool.prepare()
        self.explore()

    def open(self, stack: ExitStack) -> Driver:
        return stack.enter_context(closing(self.resources.open(self.trial.app, self.trial.browser)))

    def attach(self, stack: ExitStack, driver: Driver) -> RunTool:
        def run_tool(exploration: Exploration) -> None:
            if exploration.agent == 0:
                exploration.open_first(driver.first_addresses)
            self.tool.run(exploration)

        return run_tool
