"""Decides which faults of one app have the same cause, and so count as one bug.

Fault ids keep two faults apart when in doubt, so that a nightly job misses no new one. A score must
err the other way, or a tool could gain by meeting one defect on many pages.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import networkx as nx

from guisweep.results.sightings import Sighting
from guisweep_workers.core.fault_identity import PROPERTY
from guisweep_workers.core.model import Fault

VIOLATION_KINDS = frozenset(
    (PROPERTY, "raw_value", "blank_page", "injected_markup", "unlinked_page", "accessibility")
)
_PAGE_AND_DETAIL = re.compile(r" on /.*", re.S)  # follows a property's name in its message


def cause_names(sightings: Sequence[Sighting]) -> list[str]:
    """Name each sighting's cause: by its name in the app file, or else by one of its faults' ids.

    The order of the sightings has no effect.
    """
    links: nx.Graph[str] = nx.Graph()
    links.add_nodes_from(sighting.fault_id for sighting in sightings)
    for rule in (_same_property, _same_request, _same_path, _same_step, _always_together):
        links.add_edges_from(link for ids in rule(sightings) for link in pairwise(ids))
    group = {id_: min(ids) for ids in nx.connected_components(links) for id_ in ids}
    # A known bug's pattern may match only some of a group, such as those that have a traceback.
    known: dict[str, Counter[str]] = defaultdict(Counter)
    for sighting in sightings:
        if sighting.known_name:
            known[group[sighting.fault_id]][sighting.known_name] += 1
    names = {first_id: _most_common(matches) for first_id, matches in known.items()}
    return [s.known_name or names.get(group[s.fault_id], group[s.fault_id]) for s in sightings]


def _same_property(sightings: Sequence[Sighting]) -> Iterator[list[str]]:
    """Group the violations of one property, on whichever page or element."""
    groups = defaultdict(list)
    for sighting in sightings:
        if (fault := sighting.finding.fault).kind in VIOLATION_KINDS:
            groups[fault.kind, _PAGE_AND_DETAIL.sub("", fault.message)].append(sighting.fault_id)
    yield from groups.values()


def _same_request(sightings: Sequence[Sighting]) -> Iterator[list[str]]:
    """Pair a failed request that has no traceback with the usual traceback of its operation."""
    traced: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sighting in sightings:
        if (fault := sighting.finding.fault).has_code and fault.is_request_fault:
            traced[fault.symptom, fault.operation][sighting.fault_id] += 1
    untraced = {
        sighting.fault_id: ids
        for sighting in sorted(_untraced(sightings), key=lambda s: s.finding.fault.operation)
        if (ids := traced.get((sighting.finding.fault.symptom, sighting.finding.fault.operation)))
    }
    yield from ([fault_id, _most_common(ids)] for fault_id, ids in untraced.items())


def _same_path(sightings: Sequence[Sighting]) -> Iterator[list[str]]:
    """Pair a hand-made request that has no traceback with the usual failure of its path.

    A tool could otherwise make a new operation of one defect by each change to the query.
    """

    def path(sighting: Sighting) -> tuple[str, str]:
        return sighting.finding.fault.symptom, sighting.finding.fault.operation.partition("?")[0]

    failures: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sighting in sightings:
        failures[path(sighting)][sighting.fault_id] += 1
    for sighting in _untraced(sightings):
        if sighting.finding.request_only:
            yield [sighting.fault_id, _most_common(failures[path(sighting)])]


def _same_step(sightings: Sequence[Sighting]) -> Iterator[list[str]]:
    """Group the requests that first failed in one step, in the same way, with no traceback."""
    groups = defaultdict(list)
    for sighting in _untraced(sightings):
        finding = sighting.finding
        # Without a script, a finding's step is not known.
        if finding.script_length is not None:
            groups[sighting.run.id, finding.step, finding.fault.kind].append(sighting.fault_id)
    yield from groups.values()


def _always_together(sightings: Sequence[Sighting]) -> Iterator[list[str]]:
    """Group the JavaScript errors that no trial met apart, as when one error leads to the next."""
    steps = defaultdict(set)
    for sighting in sightings:
        finding = sighting.finding
        if finding.fault.message_id and finding.script_length is not None:
            steps[sighting.fault_id].add((sighting.run.id, finding.step))
    groups = defaultdict(list)
    for fault_id, first_steps in steps.items():
        groups[frozenset(first_steps)].append(fault_id)
    yield from groups.values()


def _untraced(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Return the failed requests for which neither a trial nor a replay gave a traceback."""

    def is_untraced(fault: Fault) -> bool:
        return fault.is_request_fault and not fault.has_code

    traced = {sighting.fault_id for sighting in sightings if sighting.finding.fault.has_code}
    return [
        sighting
        for sighting in sightings
        if is_untraced(sighting.finding.fault)
        and not (sighting.finding.replayed_as or sighting.fault_id in traced)
    ]


def _most_common(counts: Counter[str]) -> str:
    return min(counts, key=lambda name: (-counts[name], name))
