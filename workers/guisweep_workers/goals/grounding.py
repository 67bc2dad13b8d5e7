"""Finds the transitions of a state graph that match a goal."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from guisweep_workers.core.model import Kind
from guisweep_workers.core.moves import Move
from guisweep_workers.goals.state_graph import Edge, locator_words, page_words

if TYPE_CHECKING:
    from guisweep_workers.planning.encoder import Encoder


MIN_SIMILARITY = 0.35
SAME_MEANING = 0.8  # the similarity from which a label counts as stating the goal
_HINT_WEIGHT = 0.1
_MAX_PAGES = 2  # A form on more pages, such as a search box, is not named after its page.
_LOOKING = re.compile(r"(?i)(open|view|see|show|go|get|visit|list|look|read|browse|display)\b")
_ERROR_MESSAGE = re.compile(
    r"(?i)\b(error|invalid|required|must|cannot|not|please|wrong|failed)\b|^(enter|choose|give) "
)
_CONFIRMATION = re.compile(
    r"(?i)\b(added|created|saved|updated|edited|deleted|removed|sent|thank|success\w*)\b"
)
_SENDING = (Kind.SUBMIT, Kind.ENTER)


def description(edge: Edge) -> str:
    """Say in words what a transition does: its page, its action and its outcome."""
    return f"{page_words(edge.move.url)}: {edge.name}, to {_outcome(edge)}"


def is_read_only(goal: str) -> bool:
    """Say whether a goal only asks to see something, as "open the cart" does."""
    return _LOOKING.match(goal) is not None


def has_error_message(new_texts: Iterable[str]) -> bool:
    return any(map(_ERROR_MESSAGE.search, new_texts))


def ground(goal: str, edges: Sequence[Edge], encoder: "Encoder") -> list[tuple[Edge, float]]:
    """Return the transitions that may match a goal, with their similarity to it, best first."""
    edges = [edge for edge in edges if edge.new_texts]  # A test needs a new text to assert.
    if not edges:
        return []
    wanted, forms = encoder.embed([goal])[0], _form_names(edges)

    def similarity(texts: Iterable[str]) -> list[float]:
        return list((encoder.embed(list(texts)) @ wanted).tolist())

    views = zip(
        edges,
        similarity(edge.label or edge.name for edge in edges),
        similarity(forms[edge] for edge in edges),
        similarity(map(_outcome, edges)),
        similarity(map(description, edges)),
        strict=True,
    )
    rated = (
        (edge, (max(label, form) + outcome + whole) / 6 + max(label, form, outcome) / 2)
        for edge, label, form, outcome, whole in views
        if is_read_only(goal) or _may_change_data(edge) or label >= SAME_MEANING
    )
    near = [(edge, value) for edge, value in rated if value >= MIN_SIMILARITY]
    return sorted(
        near, key=lambda pair: -pair[1] - _HINT_WEIGHT * _hints(goal, pair[0], forms[pair[0]])
    )


def _may_change_data(edge: Edge) -> bool:
    """Say whether a transition may change data. A link or an expandable question does not."""
    return _confirms(edge) or not (edge.move.is_link or edge.label.endswith("?"))


def _confirms(edge: Edge) -> bool:
    return any(map(_CONFIRMATION.search, edge.new_texts[:2]))


def _hints(goal: str, edge: Edge, form: str) -> float:
    """Score a transition by shared words and by rules of English.

    Embeddings confuse "add" with "delete", and a link to a form with submitting that form.
    """
    stems = _stems(goal)
    named = _stems(f"{edge.name} {form} {page_words(edge.move.next_url)}")
    shared = len(stems & named) + len(stems & _stems(" ".join(edge.new_texts[:2])) - named) / 2
    fits: float = edge.move.is_link
    if not is_read_only(goal):
        fits = (not edge.move.is_link) * (1 + 1.5 * _confirms(edge))
    is_refused = has_error_message(edge.new_texts[:2]) and not has_error_message([goal])
    return fits + 3 * shared / max(len(stems), 1) - 3 * is_refused


def _form_names(edges: Sequence[Edge]) -> dict[Edge, str]:
    """Name each form by its only field or by what opened it, since its button may say "Submit"."""
    opened_by: dict[str, str] = {}
    pages = defaultdict(set)
    for edge in edges:
        move = edge.move
        pages[move.action.target].add(page_words(move.url))
        if move.action.kind is Kind.CLICK and move.state != move.next_state:
            opened_by.setdefault(move.next_state, edge.label)
    senders = {edge.move.action.target for edge in edges if edge.move.action.kind in _SENDING}
    local_forms = {target for target in senders if len(pages[target]) <= _MAX_PAGES}

    def name(move: Move) -> str:
        if len(move.action.fields) == 1:
            return locator_words(f"{move.action.target} {move.action.fields[0][0]}")
        is_on_few_pages = move.action.target in local_forms
        return f"{opened_by.get(move.state, '')} {page_words(move.url)}" if is_on_few_pages else ""

    return {edge: name(edge.move) for edge in edges}


def _stems(text: str) -> set[str]:
    words = set(re.findall(r"[^\W\d_]{3,}", text.lower())) - {"the", "and", "for"}
    return {re.sub(r"(ed|ing|e?s|e)$", "", word) for word in words}


def _outcome(edge: Edge) -> str:
    return ". ".join([page_words(edge.move.next_url), *edge.new_texts[:2]])
