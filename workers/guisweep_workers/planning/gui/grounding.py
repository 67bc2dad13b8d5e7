"""Finds the transitions that a goal's words are about."""

import re
from collections.abc import Sequence

from guisweep_workers.model import Kind
from guisweep_workers.planning.encoder import Encoder
from guisweep_workers.planning.gui.atlas import Edge, page_of

LEAST_LIKENESS = 0.35
_NUDGE = 0.1
_LOOKING = re.compile(r"(?i)(open|view|see|show|go|visit|list|look|read|browse|display|check)\b")
_COMPLAINT = re.compile(r"(?i)\b(error|invalid|required|must|cannot|not|please|wrong|failed)\b")
_SENDING = (Kind.SUBMIT, Kind.ENTER)


def description(edge: Edge) -> str:
    """What the transition does, as the goal that Can and Pay are trained on."""
    return f"{page_of(edge.move.url)}: {edge.name}, to {_outcome(edge)}"


def ground(goal: str, edges: Sequence[Edge], encoder: Encoder) -> list[tuple[Edge, float]]:
    """With their likeness to the goal, the best first."""
    wanted = encoder.embed([goal])[0]
    only_looks = _LOOKING.match(goal) is not None

    def likeness(texts: list[str]) -> list[float]:
        return list((encoder.embed(texts) @ wanted).tolist())

    def nudge(edge: Edge) -> float:
        """A link to a form only promises what sending the form does."""
        sends = edge.move.action.kind in _SENDING
        fits = edge.move.is_link if only_looks else not edge.move.is_link
        complains = sends and _COMPLAINT.search(" ".join(edge.news)) and not _COMPLAINT.search(goal)
        return _NUDGE * (fits + (sends and not only_looks) / 2 - 2 * bool(complains))

    views = zip(
        edges,
        likeness([edge.label or edge.name for edge in edges]),
        likeness([_outcome(edge) for edge in edges]),
        likeness([description(edge) for edge in edges]),
        strict=True,
    )
    rated = ((edge, (max(label, outcome) + whole) / 2) for edge, label, outcome, whole in views)
    near = [(edge, value) for edge, value in rated if value >= LEAST_LIKENESS]
    return sorted(near, key=lambda pair: -pair[1] - nudge(pair[0]))


def _outcome(edge: Edge) -> str:
    return ". ".join([page_of(edge.move.next_url), *edge.news[:2]])
