"""`guisweep faults`."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.options import (
    TEST_FORMS,
    FailOnFault,
    FailOnFlaky,
    FailOnRequest,
    Known,
    SweepName,
    TestForm,
    TrackingUri,
)
from guisweep.cli.suites import draft_suites
from guisweep.cli.terminal import print_problem, say, say_each
from guisweep_dashboards.wording import count
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.findings import CASE_FILE, Verdict
from guisweep_workers.core.outputs import OutputFolder, file_name, files_in

if TYPE_CHECKING:
    from collections.abc import Sequence

    from guisweep.results.faults import SweepFault
    from guisweep.tracking.reading.store import Store


def faults(
    name: SweepName,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: .guisweep/faults/NAME."),
    ] = None,
    write_known: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Record the faults, and what works, in this file."),
    ] = None,
    known: Known = None,
    tracking_uri: TrackingUri = None,
    fail_on_fault: FailOnFault = False,
    fail_on_flaky: FailOnFlaky = False,
    fail_on_request: FailOnRequest = False,
    tests: TestForm = None,
) -> None:
    """List a sweep's faults, and write a script and a test for each.

    Each fault's folder also has its screenshot. junit.xml has them all, for CI.
    """
    from guisweep.cli.job import conclude, list_faults, list_problems, save_job
    from guisweep.faults import accepting
    from guisweep.faults.job import Strictness, judge
    from guisweep.faults.junit import junit_xml
    from guisweep.faults.known import KnownFile
    from guisweep.faults.outcome import places_to_record
    from guisweep.tracking.location import home_folder
    from guisweep.tracking.reading.store import Store

    known_file = KnownFile.read(known)
    store = Store.existing(tracking_uri)
    sweep = store.sweep(name)
    result = judge(store, sweep, known_file, strictness=Strictness(fail_on_flaky, fail_on_request))
    found, folder = result.faults, out or home_folder() / "faults" / file_name(name)
    with tempfile.TemporaryDirectory(prefix="guisweep-") as scratch:
        draft = Path(scratch)
        for fault in found:
            _download(store, fault, draft / file_name(fault.app) / fault.id)
        suites = _draft_tests(name, found, tests, draft, folder) if tests else []
        files = files_in(draft)
    files["junit.xml"] = junit_xml(name, result)
    other_forms = tuple(form for form in TEST_FORMS if form != tests)

    def is_outdated(file: str, sweep: str) -> bool:
        return sweep != name or not file.partition("/")[2].startswith(other_forms)

    output = OutputFolder(folder, "faults", say, name)
    if out is None:
        output.move_aside()
    output.write(files, is_outdated=is_outdated)
    list_faults(found, result)
    say_each(result.ignored)
    counted = [fault for fault in found if fault.best.counts]
    others = f", and {len(found) - len(counted):,} set aside" * (len(found) > len(counted))
    say(f"{count(len(counted), 'fault')} in sweep {name}{others}. Written to {folder}")
    if first := next((fault for fault in counted if fault.best.script_length is not None), None):
        script = folder / file_name(first.app) / first.id / "script.yaml"
        say(f"To replay one: guisweep replay {script}")
    say_each(suites)
    if write_known:
        places = places_to_record(store, sweep, found)
        try:
            added = accepting.write_known(write_known, result, places)
        except OSError as error:
            raise InputError(f"cannot write {error.filename}: {error.strerror}.") from None
        say(f"Added {count(added, 'fault')} to {write_known}, and recorded what works.")
    if fail_on_fault or fail_on_flaky or fail_on_request:
        save_job(store, sweep, known_file, {trial.key for trial in sweep.manifest.trials}, result)
        raise typer.Exit(conclude(result, name, store.location.option))
    list_problems("warning", (f"{error.app}: {error.message}" for error in result.distinct_errors))


def _download(store: "Store", fault: "SweepFault", folder: Path) -> None:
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
        by_case = {draft / file_name(app) / f.id / CASE_FILE: f for f in found if f.app == app}
        # The script of any other fault is the trial's whole history, and may not fail.
        cases = [
            p for p, f in by_case.items() if f.best.verdict is Verdict.REPRODUCIBLE and p.exists()
        ]
        lines += draft_suites(cases, form, draft / file_name(app), folder / file_name(app))
        if without_test := [fault.id for path, fault in by_case.items() if path not in cases]:
            ids = " ".join(without_test) if len(without_test) <= MAX_LISTED else ""
            print_problem(
                "warning",
                f"{app}: the suite has only faults of web apps that this release has reproduced. "
                f"To reproduce the others, try: guisweep triage {name} {ids}".rstrip(),
            )
    return lines
