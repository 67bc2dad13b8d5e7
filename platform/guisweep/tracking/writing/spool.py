"""The spool: a trial's results, kept on disk until they have been uploaded to MLflow."""

import json
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath

import yaml

from guisweep.config.sweep import component_names, trial_config
from guisweep.disk import is_full_disk
from guisweep.tracking.packs import containing_pack, write_pack
from guisweep.tracking.writing.thinning import Point
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.events import Stepped, Tagged
from guisweep_workers.core.secrets import mask, mask_text
from guisweep_workers.core.trial import Trial
from guisweep_workers.scripts.format import dump_step

TRACE_FORMAT = 1
_MAX_REQUESTS, _MAX_ADDRESS = 20, 300  # in one line of the trace
CONFIG_FORMAT = 1
BATCH_SIZE = 1000  # the most that MLflow takes in one request
_TRACE = "trace.jsonl"

Entry = Point | Tagged


class Spool:
    """One attempt's results on disk. The trial's threads write, and the uploader's thread reads."""

    def __init__(self, folder: Path, trial: Trial, packs_files: bool = False) -> None:
        self.packs_files = packs_files
        self.is_full = False  # a write failed on a full disk, so the results are incomplete
        self.is_sealed = False
        self._folder = folder
        self._lock = threading.Lock()
        self._sent_bytes = 0
        self._unmoved: set[PurePosixPath] = set()
        self._outdated_packs: set[str] = set()
        folder.mkdir(parents=True)
        self._trace = (folder / _TRACE).open("wb")
        self._journal = (folder / "journal").open("wb")
        config = {"format": CONFIG_FORMAT, "names": component_names(trial)}
        text = yaml.safe_dump(
            config | mask(trial_config(trial)), sort_keys=False, allow_unicode=True
        )
        self.save("config.yaml", text.encode())

    def save(self, name: str, data: bytes) -> None:
        relative = PurePosixPath(name)
        if not relative.parts or relative.is_absolute() or ".." in relative.parts:
            raise InputError(f"an artifact's name should be a path such as a/b.txt, not '{name}'.")
        with self._writing():
            if not self.is_sealed:
                path = self._folder / "files" / relative
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
                if self.packs_files and (pack := containing_pack(str(relative))):
                    self._outdated_packs.add(pack)
                else:
                    self._unmoved.add(relative)

    def trace(self, event: Stepped) -> None:
        # Every line has the format number, so that pandas and jq read the file as one table.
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
            "requests": [
                (request.method, mask_text(request.url)[:_MAX_ADDRESS], request.status)
                for request in event.requests[:_MAX_REQUESTS]
            ],
        }
        if event.page:
            line |= {"page": mask_text(event.page), "offered": event.is_offered}
        if "@" in event.url or "=" in event.url:
            line["url"] = mask_text(event.url)
        with self._writing():
            if not self.is_sealed:
                self._trace.write(_line(line))

    def add(self, entries: Iterable[Entry]) -> None:
        lines = b"".join(_line(e if isinstance(e, Point) else (e.name, e.value)) for e in entries)
        with self._writing():
            if not self.is_sealed:
                self._journal.write(lines)

    def seal(self) -> None:
        """End the writing. Anything that a stuck trial writes later is dropped."""
        with self._writing():
            if not self.is_sealed:
                with self._trace, self._journal:
                    self.is_sealed = True
                self._write_packs()

    def batches(self) -> Iterator[list[Entry]]:
        """Yield the unsent entries. A batch counts as sent when the next one is requested."""
        with self._writing():
            if not self.is_sealed:
                self._journal.flush()
        with Path(self._journal.name).open("rb") as journal:
            journal.seek(self._sent_bytes)
            while lines := [line for line in islice(journal, BATCH_SIZE) if line[-1:] == b"\n"]:
                yield [Point(*e) if len(e) > 2 else Tagged(*e) for e in map(json.loads, lines)]
                self._sent_bytes += sum(map(len, lines))
                journal.seek(self._sent_bytes)  # back over a line that was half written

    @contextmanager
    def outbox(self) -> Iterator[Path]:
        """Yield a folder with the unsent artifacts and the trace. They stay if the upload fails."""
        outbox, trace = self._folder / "outbox", self._folder / _TRACE
        with self._lock:
            outbox.mkdir(exist_ok=True)
            if not self.is_sealed:
                self._write_packs()
            for name in list(self._unmoved):
                (outbox / name).parent.mkdir(parents=True, exist_ok=True)
                (self._folder / "files" / name).replace(outbox / name)
                self._unmoved.remove(name)
            if not (sealed := self.is_sealed):
                self._trace.flush()
                whole_lines = self._trace.tell()
        if not sealed:
            os.truncate(shutil.copyfile(trace, outbox / _TRACE), whole_lines)
        elif trace.exists():
            trace.replace(outbox / _TRACE)
        yield outbox
        shutil.rmtree(outbox)

    def discard(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def _write_packs(self) -> None:
        for name in list(self._outdated_packs):
            write_pack(self._folder / "files" / name, self._folder / "files")
            self._outdated_packs.remove(name)
            self._unmoved.add(PurePosixPath(name))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        # If the error were raised into the trial, a tool could swallow it, or the sampler end.
        with self._lock:
            try:
                yield
            except OSError as error:
                if not is_full_disk(error):
                    raise
                self.is_full = True


def _line(content: object) -> bytes:
    return json.dumps(content, separators=(",", ":")).encode() + b"\n"
