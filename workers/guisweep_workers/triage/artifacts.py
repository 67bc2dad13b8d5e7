"""The files that are stored for each fault, under `faults/<id>/`."""

from dataclasses import dataclass, replace

from guisweep_workers.core.events import Artifact
from guisweep_workers.core.fault_identity import SERVER_LOG
from guisweep_workers.core.findings import Finding
from guisweep_workers.drivers.exporting import Exporter
from guisweep_workers.scripts.format import Script, dump_script


@dataclass(frozen=True, slots=True)
class FaultArtifacts:
    """Turns a finding into artifacts: its record, script, test, server log and screenshot."""

    app: str  # its name
    exporter: Exporter | None  # None for an app that lives in memory
    has_scripts: bool = True  # On Android, an outside tool's actions are not known.

    def artifacts(self, finding: Finding) -> list[Artifact]:
        fault, exporter = finding.fault, self.exporter
        files = {"fault.json": finding.dump(self.has_scripts)}
        shown = replace(fault, id=finding.replayed_as or fault.id)
        if self.has_scripts:
            url, role = (exporter.fixed_url, exporter.role) if exporter else ("", "")
            files["script.yaml"] = dump_script(Script(finding.steps, self.app, url, shown, role))
        # A test cannot see the server's log, so it would pass while such a fault exists.
        if self.has_scripts and exporter and fault.kind != SERVER_LOG:
            files |= exporter.test_files(finding)
        if fault.output:
            files["server.log"] = f"{fault.output}\n"
        data = {name: text.encode() for name, text in files.items()}
        data |= {"screenshot.jpg": finding.screenshot} if finding.screenshot else {}
        return [Artifact(f"{finding.folder}/{name}", content) for name, content in data.items()]
