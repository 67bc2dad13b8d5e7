"""Writes conf/benchmark.json. Run it as `python -m guisweep.config.pinning VERSION`."""

import json
from typing import Annotated, Any

import typer

from guisweep.config.benchmark import PIN_FILE, app_digest
from guisweep.config.catalog import Catalog
from guisweep.config.components import load_templates
from guisweep.config.fingerprints import Fingerprinter
from guisweep_workers.core.loading import WEB_REVISION
from guisweep_workers.entry.checks import check_app


def current_entry(version: int) -> dict[str, Any]:
    """Describe the shipped splits, apps and referee as they are now, as this version."""
    catalog, fingerprinter, apps = Catalog(), Fingerprinter(), {}
    splits = catalog.splits()
    for name in sorted({name for names in splits.values() for name in names}):
        (template,) = load_templates("app", name, catalog, ())
        app = template.component
        apps[name] = app_digest(app, fingerprinter.app_content(app, check_app(app)))
    return {"version": version, "revision": WEB_REVISION, "splits": splits, "apps": apps}


def dump_entry(entry: dict[str, Any]) -> str:
    return json.dumps(entry, indent=1) + "\n"


def pin(version: Annotated[int, typer.Argument(min=1)]) -> None:
    """Pin the benchmark as it is now. Reuse a version only if it has no published results."""
    PIN_FILE.write_text(dump_entry(current_entry(version)))
    typer.echo(f"{PIN_FILE} now pins version {version}.")


if __name__ == "__main__":
    typer.run(pin)
