"""A running web app together with the meters inside its server."""

from pathlib import Path

from guisweep_workers.apps.running import RunningApp
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.coverage.agents import AgentMeter
from guisweep_workers.coverage.go import GoMeter
from guisweep_workers.coverage.jacoco import JacocoMeter
from guisweep_workers.coverage.node import NodeMeter
from guisweep_workers.coverage.php import PhpMeter
from guisweep_workers.coverage.python import PythonMeter


class MeasuredApp(RunningApp):
    """A running app with the server coverage that its file asks for."""

    def __init__(self, spec: AppSpec, folder: Path) -> None:
        super().__init__(spec, folder)
        wanted, place = spec.coverage, (self._folder, self.expand)
        by_language: dict[str, AgentMeter | None] = {
            "python": wanted.python and PythonMeter(wanted.python, *place),
            "php": wanted.php and PhpMeter(wanted.php, *place),
            "node": wanted.node and NodeMeter(wanted.node, *place),
            "go": wanted.go and GoMeter(wanted.go),
        }
        self.meters: list[AgentMeter | JacocoMeter] = []
        for language, meter in by_language.items():
            if meter:
                meter.measure = language if self.meters else meter.measure
                self.meters.append(meter)
        if wanted.jacoco:
            self.meters.append(JacocoMeter(wanted.jacoco, *place))
        self._meters = self.meters
