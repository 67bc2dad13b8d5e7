"""Finds the transitions that a goal's words are about."""

import re
from collections import defaultdict
from collections.abc import Sequence

from guisweep_workers.model import Kind
from guisweep_workers.planning.encoder import Encoder
from guisweep_workers.planning.gui.atlas import Edge, page_of

LEAST_LIKENESS = 0.35
_NUDGE = 0.1
_MAX_PAGES = 2  # A form on more of them, such as a search box, is no page's own.
_LOOKING = re.compile(r"(?i)(open|view|see|show|go|visit|list|look|read|browse|display|check)\b")
_COMPLAINT = re.compile(r"(?i)\b(error|invalid|required|must|cannot|not|please|wrong|failed)\b")
_SENDING = (Kind.SUBMIT, Kind.ENTER)


def description(edge: Edge) -> str:
    """What the transition does, as the goal that Can and Pay are trained on."""
    return f"{page_of(edge.move.url)}: {edge.name}, to {_outcome(edge)}"


def ground(goal: str, edges: Sequence[Edge], encoder: Encoder) -> list[tuple[Edge, float]]:
    """With their likeness to the goal, the best first."""
    wanted = encoder.embed([goal])[0]
    stems = _stems(goal)
    only_looks = _LOOKING.match(goal) is not None

    def likeness(texts: list[str]) -> list[float]:
        return list((encoder.embed(texts) @ wanted).tolist())

    def nudge(edge: Edge) -> float:
        """A link to a form only promises what sending it does. Vectors blur "add" and "delete"."""
        sends = edge.move.action.kind in _SENDING
        fits = edge.move.is_link if only_looks else sends / 2 + (not edge.move.is_link)
        complains = _COMPLAINT.search(" ".join(edge.news[:2])) and not _COMPLAINT.search(goal)
        shared = len(stems & _stems(" ".join([edge.name, *edge.news[:1]]))) / max(len(stems), 1)
        return _NUDGE * (fits + 2 * shared - 3 * bool(complains))

    views = zip(
        edges,
        likeness([edge.label or edge.name for edge in edges]),
        likeness([_outcome(edge) for edge in edges]),
        likeness(_form_names(edges)),
        likeness([description(edge) for edge in edges]),
        strict=True,
    )
    rated = ((edge, (max(parts) + whole) / 2) for edge, *parts, whole in views)
    near = [(edge, value) for edge, value in rated if value >= LEAST_LIKENESS]
    return sorted(near, key=lambda pair: -pair[1] - nudge(pair[0]))


def _form_names(edges: Sequence[Edge]) -> list[str]:
    """A button may say only "Submit". Its form goes by the name of the control that opened it."""
    openers: dict[str, str] = {}
    pages = defaultdict(set)
    for edge in edges:
        pages[edge.move.action.opened()].add(page_of(edge.move.url))
        if edge.move.action.kind is Kind.CLICK and edge.move.state != edge.move.next_state:
            openers.setdefault(edge.move.next_state, edge.label)
    own = {a for a, where in pages.items() if a.kind in _SENDING and len(where) <= _MAX_PAGES}
    return [openers.get(e.move.state, "") if e.move.action.opened() in own else "" for e in edges]


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W\d_]{3,}", text.lower())) - {"the", "and", "for"}
    return {re.sub(r"(ed|ing|e?s|e)$", "", word) for word in words}


def _outcome(edge: Edge) -> str:
    return ". ".join([page_of(edge.move.next_url), *edge.news[:2]])
