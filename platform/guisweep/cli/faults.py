"""`guisweep faults`."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.options import TEST_FORMS, FailOnFault, FailOnFlaky, Known, TestForm, TrackingUri
from guisweep.cli.suites import draft_suites
from guisweep.cli.terminal import complain, say
from guisweep_dashboards.wording import count
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.findings import CASE_FILE, Verdict
from guisweep_workers.core.outputs import OutputFolder, file_name, files_in

if TYPE_CHECKING:
    from collections.abc import Sequence

    from guisweep.results.faults import SweepFault
    from guisweep.tracking.reading.store import Store


def faults(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A sweep.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: .guisweep/faults/NAME."),
    ] = None,
    write_known: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Accept these faults, and record what was reached."),
    ] = None,
    known: Known = None,
    tracking_uri: TrackingUri = None,
    fail_on_fault: FailOnFault = False,
    fail_on_flaky: FailOnFlaky = False,
    tests: TestForm = None,
) -> None:
    """List a sweep's faults, and write each one's script, test and screenshot, and junit.xml."""
    from guisweep.cli.job import complain_of, conclude, keep_job, list_faults
    from guisweep.faults import known as known_files
    from guisweep.faults.job import judge
    from guisweep.faults.junit import junit_xml
    from guisweep.faults.outcome import places_by_key
    from guisweep.tracking.location import home_folder
    from guisweep.tracking.reading.store import Store

    known_file = known_files.KnownFile.read(known) if known else known_files.KnownFile()
    store = Store.existing(tracking_uri)
    sweep = store.sweep(name)
    result = judge(store, sweep, known_file, fails_on_flaky=fail_on_flaky)
    found, folder = result.faults, out or home_folder() / "faults" / file_name(name)
    with tempfile.TemporaryDirectory(prefix="guisweep-") as scratch:
        draft = Path(scratch)
        for fault in found:
            _write(store, fault, draft / file_name(fault.app) / fault.id)
        suites = _draft_tests(name, found, tests, draft, folder) if tests else []
        files = files_in(draft)
    files["junit.xml"] = junit_xml(name, found, result.known, result.gaps, fail_on_flaky)
    other_forms = tuple(form for form in TEST_FORMS if form != tests)

    def is_outdated(file: str, sweep: str) -> bool:
        return sweep != name or not file.partition("/")[2].startswith(other_forms)

    output = OutputFolder(folder, "faults", say, name)
    if out is None:
        output.move_aside()
    output.write(files, is_outdated=is_outdated)
    added = 0
    try:
        if write_known:
            places = places_by_key(store, sweep, found)
            added = known_files.write_known(write_known, found, result.reach, places)
    except OSError as error:
        raise InputError(f"cannot write {error.filename}: {error.strerror}.") from None
    list_faults(found, result.known)
    for sentence in result.ignored:
        say(sentence)
    aside = sum(not fault.best.counts for fault in found)
    others = f", and {aside:,} set aside" * bool(aside)
    say(f"{count(len(found) - aside, 'fault')} in sweep {name}{others}. Written to {folder}")
    if first := next(
        (fault for fault in found if fault.best.script_length is not None and fault.best.counts),
        None,
    ):
        script = folder / file_name(first.app) / first.id / "script.yaml"
        say(f"Replay one: guisweep replay {script}")
    for line in suites:
        say(line)
    if write_known:
        say(f"Added {count(added, 'fault')} to {write_known}")
    if fail_on_fault or fail_on_flaky:
        keep_job(store, sweep, known_file, {trial.key for trial in sweep.manifest.trials}, result)
        raise typer.Exit(conclude(result, name, store.location.option))
    complain_of("warning", (f"{gap.app}: {gap.reason}" for gap in result.gaps))


def _write(store: "Store", fault: "SweepFault", folder: Path) -> None:
    best = fault.best
    with tempfile.TemporaryDirectory(prefix="guisweep-") as scratch:
        stored = store.download(best.run_id, best.folder, Path(scratch))
        shutil.copytree(stored, folder, dirs_exist_ok=True)
    record = json.loads((folder / "fault.json").read_bytes())
    record |= {"trial": best.trial, "run_id": best.run_id}
    (folder / "fault.json").write_text(json.dumps(record, indent=1))


def _draft_tests(
    name: str, found: "Sequence[SweepFault]", form: str, draft: Path, folder: Path
) -> list[str]:
    from guisweep.cli.job import MAX_LISTED

    lines = []
    for app in dict.fromkeys(fault.app for fault in found):
        own = {draft / file_name(app) / f.id / CASE_FILE: f for f in found if f.app == app}
        # Any other has its whole history for steps, and is not known to fail.
        cases = [p for p, f in own.items() if f.best.verdict is Verdict.REPRODUCIBLE and p.exists()]
        lines += draft_suites(cases, form, draft / file_name(app), folder / file_name(app))
        if lacking := [fault.id for path, fault in own.items() if path not in cases]:
            ids = " ".join(lacking) if len(lacking) <= MAX_LISTED else ""
            complain(
                "warning",
                f"{app}: a short test needs a web app's fault that this release has reproduced. "
                f"For the others, try: guisweep triage {name} {ids}".rstrip(),
            )
    return lines
