"""Merges what the trials of each app did not reach, and says what would help."""

import json
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from guisweep.results.artifacts import Artifacts
from guisweep.results.entries import Entry
from guisweep.tracking.reading.store import Run
from guisweep_dashboards.wording import count
from guisweep_workers.core.events import PROPERTIES_FORMAT, UNREACHED_FORMAT

MAX_TRIALS = 200  # of one app
_MORE_TIME = "A longer `budget.seconds`"
_SEEDS = "A script from `guisweep record` as `tool.seeds`"
Row = tuple[str, str, str, str, int]  # kind, where, what, advice and size


def read_unreached(artifacts: Artifacts, entries: Sequence[Entry]) -> Iterator[tuple[Any, ...]]:
    """Yield the rows for links, forms, properties and origins."""
    by_subject: dict[str, list[Run]] = {}
    for entry in entries:
        if entry.finished and "steps" in entry.finished.metrics:
            by_subject.setdefault(entry.labels.subject, []).append(entry.finished)
    for subject, runs in by_subject.items():
        records = _records(artifacts, runs, "unreached.json", UNREACHED_FORMAT)
        checks = _records(artifacts, runs, "properties.json", PROPERTIES_FORMAT)
        rows = (*_properties(checks), *_forms(records), *_links(records), *_origins(runs))
        yield from ((subject, *row) for row in rows)


def unrun_code(
    sizes: Mapping[str, int], hits: Mapping[str, set[str]], stretches: Mapping[str, list[list[int]]]
) -> Iterator[Row]:
    """Yield a row for each file with code that no trial ran.

    `stretches` has the lines that one trial did not run, for each file.
    """
    for file, total in sizes.items():
        ran = sorted(int(unit) for unit in hits.get(file, ()) if unit.isdecimal())
        left = [own for stretch in stretches.get(file, ()) for own in _without(stretch, ran)]
        if not hits.get(file) and total:
            advice = f"{_SEEDS}, another role, or `omit` under `coverage`"
            yield "code", file, "all of it", advice, total
        elif left and total > len(hits[file]):
            spans = (str(first) if first == last else f"{first}-{last}" for first, last in left)
            advice = f"{_MORE_TIME}, or the values for a form above"
            yield "code", file, f"lines {', '.join(spans)}", advice, total - len(hits[file])


def _without(stretch: Sequence[int], ran: Sequence[int]) -> Iterator[tuple[int, int]]:
    first, last = stretch
    edges = [first - 1, *ran[bisect_left(ran, first) : bisect_right(ran, last)], last + 1]
    return ((a + 1, b - 1) for a, b in pairwise(edges) if b - a > 1)


def _records(artifacts: Artifacts, runs: Sequence[Run], file: str, version: int) -> list[Any]:
    found = (artifacts.record(run, file, version, is_optional=True) for run in runs[:MAX_TRIALS])
    return [record for record in found if record]


def _links(records: Sequence[Any]) -> Iterator[Row]:
    opened = {route for record in records for route in record["opened"]}
    links = {route: link for record in records for route, link in record["links"].items()}
    seen = Counter(route for record in records for route in record["links"])
    for route in sorted(links.keys() - opened):
        address, text = links[route]
        advice = f"{_MORE_TIME}, or `exclude.urls` if it is not wanted"
        yield "link", address, text, advice, seen[route]


def _forms(records: Sequence[Any]) -> Iterator[Row]:
    forms: dict[str, list[Any]] = {}
    for record in records:
        for key, form in record["forms"].items():
            forms.setdefault(key, []).append(form)
    for own in (own for own in forms.values() if not any(form["is_taken"] for form in own)):
        form, tries = max(own, key=lambda form: form["tries"]), sum(form["tries"] for form in own)
        if not tries:
            yield "form", form["url"], f'"{form["button"]}" was never sent', _MORE_TIME, 0
            continue
        values = ", ".join(
            f"{json.dumps(name, ensure_ascii=False)}: VALUE" for name in form["fields"]
        )
        advice = f"A value that it takes: `inputs: {{{values}}}`" if values else _SEEDS
        what = f'"{form["button"]}" was refused {count(tries, "time")}: {form["complaint"]}'
        yield "form", form["url"], what, advice, tries


def _properties(records: Sequence[Any]) -> Iterator[Row]:
    checks = Counter[str]()
    for record in records:
        checks.update(record["checks"])
    for name in (name for name, times in checks.items() if not times):
        advice = f"A look at its `page` and `after`. {_SEEDS}"
        yield "property", name, "never checked, since it never applied", advice, 0


def _origins(runs: Iterable[Run]) -> Iterator[Row]:
    blocked = Counter(own for run in runs for own in run.tags.get("blocked_origins", "").split())
    for origin, trials in sorted(blocked.items()):
        advice = f"If it is the app's own: `origins.request: [{origin}]`"
        yield "origin", origin, "its requests were blocked", advice, trials
