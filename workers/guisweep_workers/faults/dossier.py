"""The files that are kept of each fault, under `faults/<id>/`."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Protocol

from guisweep_workers.events import Artifact
from guisweep_workers.faults.triage import Case
from guisweep_workers.model import Action, Fault
from guisweep_workers.scripts.format import Script, dump_script

FAULT_FORMAT = 1


class Exporter(Protocol):
    @property
    def fixed_url(self) -> str:
        """The app's address, if a script should record it."""

    def test(self, fault: Fault, steps: Sequence[Action]) -> str:
        """A pytest file that needs no guisweep."""


@dataclass(frozen=True, slots=True)
class Dossier:
    app: str
    exporter: Exporter | None  # None for an app that lives in memory
    has_scripts: bool = True  # An outside tool's actions are not known.

    def artifacts(self, case: Case) -> list[Artifact]:
        finding, fault = case.finding, case.finding.fault
        record = {
            "format": FAULT_FORMAT,
            **asdict(fault),
            "step": finding.step,
            "seconds": finding.seconds,
            "planted": finding.planted,
            "verdict": case.verdict,
            "actions": len(case.steps) if self.has_scripts else None,
            "minimal": case.is_minimal,
        }
        files = {"fault.json": json.dumps(record, indent=1)}
        if self.has_scripts:
            url = self.exporter.fixed_url if self.exporter else ""
            files["script.yaml"] = dump_script(Script(case.steps, self.app, url, fault))
        if self.has_scripts and self.exporter:
            files[f"test_fault_{fault.id}.py"] = self.exporter.test(fault, case.steps)
        return [
            Artifact(f"faults/{fault.id}/{name}", text.encode()) for name, text in files.items()
        ]
