"""Finds the transitions that a goal's words are about."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from guisweep_workers.core.findings import Move
from guisweep_workers.core.model import Kind
from guisweep_workers.goals.state_graph import Edge, page_of, words_of

if TYPE_CHECKING:
    from guisweep_workers.planning.encoder import Encoder


LEAST_LIKENESS = 0.35
SAME_WORDS = 0.8
_NUDGE = 0.1
_MAX_PAGES = 2  # A form on more of them, such as a search box, is no page's own.
_LOOKING = re.compile(r"(?i)(open|view|see|show|go|get|visit|list|look|read|browse|display)\b")
_COMPLAINT = re.compile(
    r"(?i)\b(error|invalid|required|must|cannot|not|please|wrong|failed)\b|^(enter|choose|give) "
)
_CONFIRMATION = re.compile(
    r"(?i)\b(added|created|saved|updated|edited|deleted|removed|sent|thank|success\w*)\b"
)
_SENDING = (Kind.SUBMIT, Kind.ENTER)


def description(edge: Edge) -> str:
    """Say in words what a transition does: its page, its action and its outcome."""
    return f"{page_of(edge.move.url)}: {edge.name}, to {_outcome(edge)}"


def only_looks(goal: str) -> bool:
    return _LOOKING.match(goal) is not None


def complains(new_texts: Iterable[str]) -> bool:
    return any(map(_COMPLAINT.search, new_texts))


def ground(goal: str, edges: Sequence[Edge], encoder: "Encoder") -> list[tuple[Edge, float]]:
    """Return the transitions that a goal may mean, with their likeness to it, the best first."""
    edges = [edge for edge in edges if edge.new_texts]  # or no test could tell that it worked
    if not edges:
        return []
    wanted, forms = encoder.embed([goal])[0], _form_names(edges)

    def likeness(texts: Iterable[str]) -> list[float]:
        return list((encoder.embed(list(texts)) @ wanted).tolist())

    views = zip(
        edges,
        likeness(edge.label or edge.name for edge in edges),
        likeness(forms[edge] for edge in edges),
        likeness(map(_outcome, edges)),
        likeness(map(description, edges)),
        strict=True,
    )
    rated = (
        (edge, (max(label, form) + outcome + whole) / 6 + max(label, form, outcome) / 2)
        for edge, label, form, outcome, whole in views
        if only_looks(goal) or _does_something(edge) or label >= SAME_WORDS
    )
    near = [(edge, value) for edge, value in rated if value >= LEAST_LIKENESS]
    return sorted(near, key=lambda pair: -pair[1] - _NUDGE * _hints(goal, pair[0], forms[pair[0]]))


def _does_something(edge: Edge) -> bool:
    """Say whether a transition may change the app.

    A link only leads somewhere, and a question only unfolds its answer.
    """
    return _confirms(edge) or not (edge.move.is_link or edge.label.endswith("?"))


def _confirms(edge: Edge) -> bool:
    return any(map(_CONFIRMATION.search, edge.new_texts[:2]))


def _hints(goal: str, edge: Edge, form: str) -> float:
    """Score a transition by shared words and rules of English.

    Vectors blur "add" with "delete", and the link to a form with the sending of it.
    """
    stems = _stems(goal)
    named = _stems(f"{edge.name} {form} {page_of(edge.move.next_url)}")
    shared = len(stems & named) + len(stems & _stems(" ".join(edge.new_texts[:2])) - named) / 2
    fits: float = edge.move.is_link
    if not only_looks(goal):
        fits = (not edge.move.is_link) * (1 + 1.5 * _confirms(edge))
    is_refused = complains(edge.new_texts[:2]) and not complains([goal])
    return fits + 3 * shared / max(len(stems), 1) - 3 * is_refused


def _form_names(edges: Sequence[Edge]) -> dict[Edge, str]:
    """Name each transition's form.

    A button may say only "Submit". Its form goes by its one field, or by what opened it.
    """
    openers: dict[str, str] = {}
    pages = defaultdict(set)
    for edge in edges:
        move = edge.move
        pages[move.action.target].add(page_of(move.url))
        if move.action.kind is Kind.CLICK and move.state != move.next_state:
            openers.setdefault(move.next_state, edge.label)
    senders = {edge.move.action.target for edge in edges if edge.move.action.kind in _SENDING}
    own = {target for target in senders if len(pages[target]) <= _MAX_PAGES}

    def name(move: Move) -> str:
        if len(move.action.fields) == 1:
            return words_of(f"{move.action.target} {move.action.fields[0][0]}")
        is_own = move.action.target in own
        return f"{openers.get(move.state, '')} {page_of(move.url)}" if is_own else ""

    return {edge: name(edge.move) for edge in edges}


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W\d_]{3,}", text.lower())) - {"the", "and", "for"}
    return {re.sub(r"(ed|ing|e?s|e)$", "", word) for word in words}


def _outcome(edge: Edge) -> str:
    return ". ".join([page_of(edge.move.next_url), *edge.new_texts[:2]])
