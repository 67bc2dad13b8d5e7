"""A running web app together with the meters inside its server."""

from pathlib import Path

from guisweep_workers.apps.running import RunningApp
from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.coverage.jacoco import JacocoMeter
from guisweep_workers.coverage.python import PythonMeter


class MeasuredApp(RunningApp):
    """A running app with the server coverage that its file asks for."""

    def __init__(self, spec: AppSpec, folder: Path) -> None:
        super().__init__(spec, folder)
        self.meters: list[PythonMeter | JacocoMeter] = []
        if spec.coverage.python:
            self.meters.append(PythonMeter(spec.coverage.python, self._folder, self.expand))
        if spec.coverage.jacoco:
            self.meters.append(JacocoMeter(spec.coverage.jacoco, self._folder, self.expand))
        self._meters = self.meters
