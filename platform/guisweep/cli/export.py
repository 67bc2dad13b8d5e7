"""`guisweep export`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from guisweep.cli.options import TrackingUri
from guisweep.cli.terminal import say
from guisweep_dashboards.wording import count
from guisweep_workers.core.errors import InputError


def export(
    names: Annotated[
        list[str], typer.Argument(metavar="NAME...", help="Sweeps, or earlier exports to join.")
    ],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: NAME.json.gz.")] = None,
    tracking_uri: TrackingUri = None,
) -> None:
    """Write the scores, covered code and faults to a small file, which `report` accepts too."""
    from guisweep.results.entries import trial_entries
    from guisweep.results.export_file import SUFFIX, dump_export, is_export
    from guisweep.results.exporting import exported
    from guisweep.results.reading import find_sweeps, store_for
    from guisweep_workers.core.outputs import OutputFolder, file_name

    if out and not is_export(out.name):
        raise InputError(f"--out: the file name must end in {SUFFIX}.")
    store = store_for(names, tracking_uri)
    stored = find_sweeps(store, names)
    sweeps = [exported(store, sweep) for sweep in stored]
    manifests = [sweep.manifest for sweep in sweeps]
    out = out or Path(file_name("-".join(manifest.name for manifest in manifests)) + SUFFIX)
    # An export may be the only copy of a sweep, so only an export of the same sweeps replaces it.
    titles = (f"{m.name} (of {m.launches[0].time:%Y-%m-%d %H:%M:%S})" for m in manifests)
    folder = OutputFolder(out.parent, f"export {' '.join(titles)}", say)
    out = folder.write({out.name: dump_export(sweeps)})[out.name]
    trials = trial_entries(stored)
    finished = [entry for entry in trials if entry.finished]
    say(
        f"{out} holds {count(len(trials), 'trial')} ({len(finished)} finished) "
        f"in {out.stat().st_size / 1000:,.0f} kB."
    )
    say(f"To report on it, alone or with a sweep: guisweep report {shlex.quote(str(out))} [NAME]")
