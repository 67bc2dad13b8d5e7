"""`guisweep fetch`."""

import shutil
import tempfile
from pathlib import Path, PurePosixPath
from typing import Annotated

import typer

from guisweep.cli.faults import file_name
from guisweep.cli.options import TrackingUri
from guisweep.cli.terminal import say
from guisweep_workers.errors import InputError, unknown


def fetch(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A sweep.")],
    artifact: Annotated[str, typer.Argument(metavar="FILE", help="A file that trials stored.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write.")] = Path(),
    tracking_uri: TrackingUri = None,
) -> None:
    """Copy one file out of each finished trial that has it.

    \b
    guisweep fetch first tool/corpus.yaml --out seeds
    guisweep fetch first tool/policy.npz
    """
    from guisweep.tracking.store import Status, Store

    store = Store.existing(tracking_uri)
    stored, path = store.sweep(name), PurePosixPath(artifact)
    if path.is_absolute() or ".." in path.parts:
        raise InputError(f"'{artifact}' is no file of a trial. Name one like tool/corpus.yaml.")
    titles = stored.manifest.titles()
    seen: set[str] = set()
    for trial in stored.manifest.trials:
        run = stored.run_of(trial.key)
        if run is None or run.status is not Status.FINISHED:
            continue
        seen.update(beside := store.artifacts(run.id, "/".join(path.parts[:-1]) or None))
        if str(path) in beside:
            title = file_name(f"{titles[trial.variant]} seed {trial.seed}")[-200:]
            copy = out / f"{title}_{file_name(path.name)}"
            with tempfile.TemporaryDirectory(prefix="guisweep-") as scratch:
                _write(copy, store.download(run.id, str(path), Path(scratch)))
            say(str(copy))
    if str(path) not in seen:
        raise InputError(f"sweep '{name}': {unknown('stored file', str(path), seen)}")


def _write(copy: Path, original: Path) -> None:
    try:
        copy.parent.mkdir(parents=True, exist_ok=True)
        if original.is_dir():
            shutil.copytree(original, copy, dirs_exist_ok=True)
        else:
            shutil.copyfile(original, copy)
    except OSError as error:
        raise InputError(f"cannot write {copy}: {error.strerror}.") from None
