"""`guisweep faults`, and the check behind `run --fail-on-fault`."""

import re
import shutil
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.options import Known, TrackingUri
from guisweep.cli.terminal import complain, say
from guisweep_dashboards.wording import count, shortened
from guisweep_workers.core.errors import InputError

if TYPE_CHECKING:
    from guisweep.results.faults import SweepFault
    from guisweep.tracking.reading.store import Run, Store


def faults(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A sweep.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: .guisweep/faults/NAME."),
    ] = None,
    write_known: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add these faults to a file of known ones.")
    ] = None,
    known: Known = None,
    tracking_uri: TrackingUri = None,
) -> None:
    """List a sweep's faults, and write each one's script, test and screenshot, and junit.xml."""
    from guisweep.faults import known as known_files
    from guisweep.faults.junit import junit_xml
    from guisweep.results.faults import gather
    from guisweep.tracking.location import home_folder
    from guisweep.tracking.reading.store import Store

    known_ids = known_files.read_known(known) if known else {}
    store = Store.existing(tracking_uri)
    found = gather(store, store.sweep(name).runs)
    folder = out or home_folder() / "faults" / file_name(name)
    try:
        added = known_files.write_known(write_known, found) if write_known else 0
        folder.mkdir(parents=True, exist_ok=True)
        for fault in found:
            _write(store, fault, folder / file_name(fault.app) / fault.id)
        (folder / "junit.xml").write_bytes(junit_xml(name, found, known_ids))
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}.") from None
    _list(found, known_ids)
    say(f"{count(len(found), 'fault')} in sweep {name}. Written to {folder}")
    if first := next((fault for fault in found if fault.best.script_length is not None), None):
        script = folder / file_name(first.app) / first.id / "script.yaml"
        say(f"Replay one: guisweep replay {script}")
    if write_known:
        say(f"Added {count(added, 'fault')} to {write_known}")


def has_new_fault(store: "Store", runs: Sequence["Run"], known: Collection[str]) -> bool:
    """Prints the faults that are not known, and says whether one of them is reproducible."""
    from guisweep.faults.junit import fails_run
    from guisweep.results.faults import gather

    new = [fault for fault in gather(store, runs) if fault.id not in known]
    failing = sum(fails_run(fault, known) for fault in new)
    say()
    _list(new, known)
    if failing:
        complain("error", f"{count(failing, 'new reproducible fault')}.")
    elif new:
        complain("warning", f"{count(len(new), 'new fault')}, but no replay has confirmed one.")
    else:
        say("No new fault.")
    return failing > 0


def _list(found: Sequence["SweepFault"], known: Collection[str]) -> None:
    for fault in found:
        best = fault.best
        say(f"{fault.id}  {fault.app}  {shortened(best.fault.message, 200)}", "bold")
        length = "no script" if best.script_length is None else count(best.script_length, "action")
        notes = [best.verdict.value, length]
        notes += [f"planted as {best.planted}"] if best.planted else []
        notes += ["known"] if fault.id in known else []
        finders = f"found in {count(len(fault.findings), 'trial')} by {', '.join(fault.tools)}"
        say(f"{'':12}{', '.join(notes)}; {finders}")


def _write(store: "Store", fault: "SweepFault", folder: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="guisweep-") as scratch:
        stored = store.download(fault.best.run_id, fault.best.folder, Path(scratch))
        shutil.copytree(stored, folder, dirs_exist_ok=True)


def file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+|^\.", "_", name)
