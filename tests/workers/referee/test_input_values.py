import re
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guisweep_workers.core.model import Action, Field, Kind, Screen, Widget
from guisweep_workers.referee.inputs.filler import Filler
from guisweep_workers.referee.inputs.values import odd_value, valid_value

randoms = st.integers(0, 10**6).map(Random)


@pytest.mark.parametrize(
    ("field", "form"),
    [
        (Field(type="email"), r"\S+@example\.com"),
        (Field(name="contactEmail"), r"\S+@example\.com"),
        (Field(name="f1", label="Phone number"), r"\+?\d{10,11}"),
        (Field(name="billing_zip"), r"\d{5}"),
        (Field(name="card_number"), r"\d{16}"),
        (Field(type="url"), r"https://\S+"),
        (Field(type="file", accept=".csv"), r"sample\.csv"),
        (Field(type="date", max="1999-12-31"), "1999-12-31"),
    ],
)
def test_a_valid_value_follows_type_name_and_label(field, form):
    assert re.fullmatch(form, valid_value(field, Random(0)))


@given(st.integers(-1000, 1000), st.integers(0, 1000), st.integers(1, 7), randoms)
def test_a_valid_number_is_in_range_and_on_a_step(low, span, step, rng):
    field = Field(type="number", min=str(low), max=str(low + span), step=str(step))
    assert int(valid_value(field, rng)) in range(low, low + span + 1, step)


@given(st.integers(0, 50), st.integers(1, 50), randoms)
def test_valid_text_has_a_valid_length(least, more, rng):
    value = valid_value(Field(min_length=least, max_length=least + more), rng)
    assert max(least, 1) <= len(value) <= least + more


@pytest.mark.parametrize(
    "pattern",
    [r"[A-Z]{2}\d{4}", r"\d+(\.\d\d)?", "cat|dog", r"[^a-z\s]{3,}", r"(?=.*\d)(?=.*[A-Z])\w{8}"],
)
def test_valid_text_fits_the_pattern(pattern):
    values = [valid_value(Field(pattern=pattern), Random(seed)) for seed in range(20)]
    assert all(re.fullmatch(pattern, value) for value in values), values


@pytest.mark.parametrize(
    "pattern", ["[", "((a{999}){999}){999}", "a{99999999999}", "(((a+)+)+)+b+"]
)
def test_a_broken_or_explosive_pattern_gives_short_text(pattern):
    assert len(valid_value(Field(pattern=pattern), Random(0))) < 5000


def test_odd_numbers_include_both_sides_of_each_bound():
    field = Field(type="number", min="5", max="9")
    assert {"4", "5", "9", "10", ""} <= {odd_value(field, Random(seed)) for seed in range(200)}


def test_an_app_cannot_have_a_variable_read_through_its_options():
    widget = Widget("#s", "select", input=Field(type="select", options=("${oc.env:HOME}",)))
    action = Filler(Random(0)).complete(Action(Kind.SELECT, "#s"), widget, Screen("/", (widget,)))
    assert action.value == ""
