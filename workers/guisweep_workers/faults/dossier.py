"""The files that are kept of each fault, under `faults/<id>/`."""

import json
from dataclasses import asdict, dataclass

from guisweep_workers.events import Artifact
from guisweep_workers.faults.export import WebTarget, export_test
from guisweep_workers.faults.triage import Case
from guisweep_workers.scripts.format import Script, dump_script

FAULT_FORMAT = 1


@dataclass(frozen=True, slots=True)
class Dossier:
    app: str
    web: WebTarget | None  # None for an app that no browser can reach

    def artifacts(self, case: Case) -> list[Artifact]:
        finding, fault = case.finding, case.finding.fault
        record = {
            "format": FAULT_FORMAT,
            **asdict(fault),
            "step": finding.step,
            "seconds": finding.seconds,
            "planted": finding.planted,
            "verdict": case.verdict,
            "actions": len(case.steps),
            "minimal": case.is_minimal,
        }
        url = self.web.fixed_url if self.web else ""
        files = {
            "fault.json": json.dumps(record, indent=1),
            "script.yaml": dump_script(Script(case.steps, self.app, url, fault)),
        }
        if self.web:
            files[f"test_fault_{fault.id}.py"] = export_test(fault, case.steps, self.web)
        return [
            Artifact(f"faults/{fault.id}/{name}", text.encode()) for name, text in files.items()
        ]
