"""A trial's artifacts, gathered in a scratch folder so that they are uploaded in one go."""

import json
from pathlib import Path, PurePosixPath

import yaml

from guisweep.config.masking import mask, mask_text
from guisweep.config.sweep import config_of
from guisweep_workers.errors import InputError
from guisweep_workers.events import Stepped
from guisweep_workers.scripts.format import dump_step
from guisweep_workers.trial import Trial

TRACE_FORMAT = 1
CONFIG_FORMAT = 1


class Spool:
    def __init__(self, folder: Path, trial: Trial) -> None:
        self.folder = folder
        names = {"tool": trial.tool.name, "app": trial.app.name}
        config = {"format": CONFIG_FORMAT, "names": names, **mask(config_of(trial))}
        self.save(
            "config.yaml", yaml.safe_dump(config, sort_keys=False, allow_unicode=True).encode()
        )
        self._trace = (folder / "trace.jsonl").open("w", encoding="ascii")

    def save(self, name: str, data: bytes) -> None:
        relative = PurePosixPath(name)
        if not relative.parts or relative.is_absolute() or ".." in relative.parts:
            raise InputError(f"an artifact's name should be a path such as a/b.txt, not '{name}'.")
        path = self.folder / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)

    def trace(self, event: Stepped) -> None:
        # Every line has the format, so that the file is one table to pandas and jq.
        line = {
            "format": TRACE_FORMAT,
            "step": event.step,
            "seconds": round(event.seconds, 4),
            "action": dump_step(event.action),
            "performed": event.performed,
            "url": event.url,
            "state": event.state,
            "reward": event.reward,
            "faults": event.faults,
        }
        if "@" in event.url or "=" in event.url:
            line["url"] = mask_text(event.url)
        self._trace.write(json.dumps(line, separators=(",", ":")) + "\n")

    def close(self) -> None:
        self._trace.close()
