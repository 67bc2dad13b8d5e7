"""Released names whose work something else does now. Only `moved.toml` refers to them."""

import json
from dataclasses import fields
from typing import Any

from guisweep_workers.core.findings import Finding


class Case(Finding):
    """A finding under triage, which was once a record of its own."""

    @property
    def finding(self) -> Finding:
        return self


def open_case(finding: Finding, has_addresses: bool = True) -> Case:
    return Case(*(getattr(finding, field.name) for field in fields(finding)))


def sighting(run: Any, *values: Any, **record: Any) -> Finding:
    names = "id kind message stack step seconds planted verdict actions minimal"
    record |= dict(zip(names.split(), values, strict=False))
    return Finding.parse(record, run and run.id, run and run.params["tool"])


def parse_sighting(run: Any, data: bytes) -> Finding:
    return sighting(run, **json.loads(data))


def sightings_of(store: Any, run: Any) -> list[Finding]:
    from guisweep.results.faults import gather

    return [finding for fault in gather(store, [run]) for finding in fault.findings]


def factor_columns(manifest: Any) -> list[str]:
    return [*dict.fromkeys(n for own in manifest.factors().values() for n in own if n != "noise")]


def navigator(atlas: object) -> Any:
    """Return what a `GuiPlanner` now takes in a navigator's place."""
    from guisweep_workers.planning.critic.examples import DEFAULT_ENCODER
    from guisweep_workers.planning.encoder import Encoder

    return Encoder(DEFAULT_ENCODER)


def has_new_fault(store: Any, runs: Any, known: Any) -> bool:
    from guisweep.cli.job import list_faults
    from guisweep.faults.job import fails_run
    from guisweep.results.faults import gather

    new = [fault for fault in gather(store, runs) if fault.id not in known]
    list_faults(new, known)
    return any(fails_run(fault, known) for fault in new)
