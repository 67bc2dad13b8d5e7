"""Writes test cases as a folder of short tests, for `faults` and `plan`."""

from collections.abc import Iterable
from pathlib import Path

from guisweep.cli.terminal import complain, say
from guisweep_dashboards.wording import count
from guisweep_workers.core.errors import InputError


def write_suites(files: Iterable[Path], form: str, folder: Path) -> None:
    """Write the cases of one app below `folder`, with a folder for each role."""
    from guisweep_workers.entry.suites import Case, suite_of

    by_role: dict[str, list[Case]] = {}
    for case in map(Case.read, files):
        if case.python and form == "playwright-ts":
            complain(
                "warning", f"fault {case.id} has no test in TypeScript, as its property is Python."
            )
        else:
            by_role.setdefault(case.app.role, []).append(case)
    for role, cases in by_role.items():
        own = folder / "-".join(filter(None, (form, role)))
        try:
            for name, content in suite_of(cases, form).items():
                (own / name).parent.mkdir(parents=True, exist_ok=True)
                (own / name).write_bytes(content)
        except OSError as error:
            raise InputError(f"cannot write {error.filename}: {error.strerror}.") from None
        say(f"Wrote {count(len(cases), 'test')} to {own}")
