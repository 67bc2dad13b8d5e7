"""A request is split into its values and put together again, whatever it holds."""

import json
from urllib.parse import urlsplit

from hypothesis import given, settings
from hypothesis import strategies as st

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.requests import link_request, query_pairs, query_string
from guisweep_workers.tools.requests.parts import Parts, Place, Slot
from guisweep_workers.tools.requests.plans import hand_made_changes

quickly = settings(max_examples=40, derandomize=True, deadline=None)
TEXT = st.text(st.characters(codec="utf-8"), max_size=6)
JSON = st.recursive(
    st.none() | st.integers() | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=6,
)


@quickly
@given(st.dictionaries(TEXT.filter(bool), TEXT, min_size=1, max_size=4), TEXT)
def test_a_change_to_a_query_leaves_its_other_values_alone(query, value):
    parts, name = Parts(link_request(f"/a{query_string(list(query.items()))}")), min(query)
    assert parts.changed({}) == parts.request
    changed = parts.changed({Slot(Place.QUERY, name): (value,)})
    assert dict(query_pairs(changed.target)) == query | {name: value}


@quickly
@given(TEXT)
def test_a_value_in_a_path_stays_in_its_segment(value):
    parts = Parts(link_request("/shop/item12/edit?a=1"))
    url = urlsplit(parts.changed({Slot(Place.PATH, 2): (value,)}).target.removeprefix("GET "))
    _, first, changed, last = url.path.split("/")
    assert (first, changed[:4], last, url.query) == ("shop", "item", "edit", "a=1")


@quickly
@given(JSON)
def test_every_planned_change_of_a_json_body_gives_json(body):
    parts = Parts(Action(Kind.REQUEST, "POST /api", json.dumps({"data": body})))
    tries = list(hand_made_changes(parts, {}, list(parts.values)))
    bodies = [json.loads(parts.changed(planned.changes).value or "0") for planned in tries]
    assert {} in bodies
    assert json.loads(parts.request.value) == {"data": body}


def test_a_token_is_never_changed():
    parts = Parts(Action(Kind.REQUEST, "POST /a?nonce=***&b=1", fields=(("csrf", "***"),)))
    slots = {slot.key for t in hand_made_changes(parts, {}, list(parts.values)) for slot in t.slots}
    assert slots == {"b", "b[]"}
