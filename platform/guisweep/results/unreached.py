"""Merges what the trials of each app did not reach, and says what would help."""

import json
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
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
_UNUSED_FILE = (
    "If no page uses it, as with a command-line script or another backend, no explorer can run "
    "it: leave it out with `omit` under `coverage`. Otherwise look for its page in the lists above."
)
Row = tuple[str, str, str, str, int]  # kind, where, what, advice and size


def read_unreached(artifacts: Artifacts, entries: Sequence[Entry]) -> Iterator[tuple[Any, ...]]:
    """Yield the rows for all but code."""
    by_subject: dict[str, list[Entry]] = {}
    for entry in entries:
        if entry.finished and "steps" in entry.finished.metrics:
            by_subject.setdefault(entry.labels.subject, []).append(entry)
    for subject, finished in by_subject.items():
        runs = [entry.finished for entry in finished if entry.finished]
        records = _records(artifacts, runs, "unreached.json", UNREACHED_FORMAT)
        checks = _records(artifacts, runs, "properties.json", PROPERTIES_FORMAT)
        guards = _records(artifacts, runs, "held_back.json", UNREACHED_FORMAT)
        # More time would not help with these controls, so they are listed only as held back.
        held = {control for record in guards for _, control in record["writes"].values()}
        rows = (
            *(*_properties(checks), *_forms(records, held), *_held_back(guards)),
            *(*_buttons(records, held), *_links(records)),
            *(*_excluded(finished[0].variant.config["app"]), *_origins(runs)),
        )
        yield from ((subject, *row) for row in dict.fromkeys(rows))


def unrun_code(
    sizes: Mapping[str, int], hits: Mapping[str, set[str]], stretches: Mapping[str, list[list[int]]]
) -> Iterator[Row]:
    """Yield a row for each file of which nothing ran, and for each that ran only in part.

    `stretches` has the lines that one trial did not run, for each file.
    """
    for file, total in sizes.items():
        ran = sorted(int(unit) for unit in hits.get(file, ()) if unit.isdecimal())
        left = [own for stretch in stretches.get(file, ()) for own in _without(stretch, ran)]
        if not hits.get(file) and total:
            yield "file", file, "all of it", _UNUSED_FILE, total
        elif left and total > len(hits[file]):
            spans = (str(first) if first == last else f"{first}-{last}" for first, last in left)
            yield "code", file, f"lines {', '.join(spans)}", "", total - len(hits[file])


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


def _outside_frames(key: str) -> str:
    """A page may show both in a frame and alone, and its controls are the same."""
    return key.rpartition(" >>> ")[2]


def _buttons(records: Sequence[Any], held: Collection[str]) -> Iterator[Row]:
    if not all("pressed" in record for record in records):
        return  # A trial of an earlier release may have pressed any of them.
    pressed = {_outside_frames(key) for record in records for key in record["pressed"]}
    places: dict[str, tuple[str, str]] = {}
    trials = Counter[tuple[str, str]]()
    for record in records:
        seen = ((_outside_frames(key), place) for key, place in record["buttons"].items())
        unpressed = (places.setdefault(k, tuple(place)) for k, place in seen if k not in pressed)
        trials.update(dict.fromkeys(unpressed, 1))
    for (page, label), number in trials.items():
        if label not in held:
            advice = f"{_MORE_TIME}, or `exclude.selectors` if it is not wanted"
            yield "button", page, label, advice, number


def _held_back(records: Sequence[Any]) -> Iterator[Row]:
    trials = Counter(name for record in records for name in record["writes"])
    holders = {name: record for record in records for name in record["writes"]}
    for name, record in holders.items():
        page, control = record["writes"][name]
        what = f'"{control}"' + f" sends {name}" * (name != control) if control else name
        advice = f"It might destroy {record['protects']}. If that does not matter: "
        yield "held_back", page, what, f"{advice}`{record['key']}`", trials[name]


def _excluded(app: Mapping[str, Any]) -> Iterator[Row]:
    exclude = app.get("exclude") or {}
    if isinstance(exclude, Mapping):
        lists = {f"exclude.{key}": exclude.get(key) for key in ("urls", "selectors")}
    else:
        lists = {"exclude": exclude}  # of an Android app
    for key, patterns in lists.items():
        what = "pages" if key == "exclude.urls" else "controls"
        advice = f"To have them explored, take the entry out of `{key}`"
        yield from (("excluded", str(pattern), what, advice, 0) for pattern in patterns or ())


def _forms(records: Sequence[Any], held: Collection[str]) -> Iterator[Row]:
    forms: dict[str, list[Any]] = {}
    for record in records:
        for key, form in record["forms"].items():
            forms.setdefault(_outside_frames(key), []).append(form)
    taken = {key: form for key, own in forms.items() for form in own if form["is_taken"]}
    for key, own in forms.items():
        if key in taken or any(_is_part(own[-1], whole) for whole in taken.values()):
            continue
        form, tries = max(own, key=lambda form: form["tries"]), sum(form["tries"] for form in own)
        if not tries:
            if form["button"] not in held:
                yield "form", form["url"], f'"{form["button"]}" was never sent', _MORE_TIME, 0
            continue
        values = ", ".join(
            f"{json.dumps(name, ensure_ascii=False)}: VALUE"
            for name in dict.fromkeys(form["fields"])
        )
        advice = f"A value that it takes: `inputs: {{{values}}}`" if values else _SEEDS
        what = f'"{form["button"]}" was refused {count(tries, "time")}: {form["complaint"]}'
        yield "form", form["url"], what, advice, tries


def _is_part(form: Mapping[str, Any], whole: Mapping[str, Any]) -> bool:
    """Say whether a form is another one, seen while some fields or its button were covered."""
    names = set(form.get("names", ()))
    is_sent_alike = form["button"] == whole["button"] or any(
        own.get("is_sent_by_enter") for own in (form, whole)
    )
    return bool(names) and is_sent_alike and names <= set(whole.get("names", ()))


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
