"""One thing that scout can try."""

from dataclasses import dataclass, field

from guisweep_compat.scout.action_classes import ActionClass
from guisweep_workers.core.model import Action
from guisweep_workers.tools.forms.filler import FormFiller


@dataclass(slots=True, eq=False)
class Candidate:
    """A class of action on one route, or on all if it stays when the route changes."""

    action_class: ActionClass
    route: str
    places: dict[str, None] = field(default_factory=dict)  # states that offer it, the latest last
    address: str = ""  # a link's
    unopened: dict[str, None] = field(default_factory=dict)  # its other addresses
    needs_context: bool = False  # its address alone has led elsewhere
    is_unlocked: bool = False  # it was first seen in the answer to a POST
    birth: int = 0  # the number of the screen on which it was first seen
    form: FormFiller | None = None
    options: list[str] | None = None  # those of a select that are yet to be tried
    is_confirmed: bool = False  # a button acts on that select's choice
    tries: int = 0
    misses: int = 0  # routes to it that did not hold
    tried: set[str] = field(default_factory=set)  # the states, addresses and locators of its tries
    changes: int = 0  # of the app's data, before its last try


Offers = dict[Candidate, list[Action]]
