from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from guisweep_workers.core.formats import spelled_out, text_to_confirm
from guisweep_workers.core.samples import sample_file, sample_for
from guisweep_workers.core.secrets import REFERENCE

MOMENT = datetime(2030, 6, 15, 10, 30)


@pytest.mark.parametrize(
    ("placeholder", "value"),
    [
        ("DD/MM/YYYY", "15/06/2030"),
        ("mm/dd/yyyy hh:mm", "06/15/2030 10:30"),
        ("TT.MM.JJJJ", "15.06.2030"),
        ("дд.мм.гггг", "15.06.2030"),
        ("555-010-0199", "555-010-0199"),
        ("e.g. AB-1234", "AB-1234"),
        ("XXX-XXXX", "123-1234"),
        ("Your 6 digit code", "123456"),
        ('Type "old shed" to confirm', "old shed"),
        ("Type DELETE to confirm", "DELETE"),
        ("Search", ""),
        ("Up to 200 characters", ""),
        ("ada42@mail.test", ""),
    ],
)
def test_a_placeholder_gives_its_format(placeholder, value):
    assert spelled_out(placeholder, MOMENT) == value


@pytest.mark.parametrize(
    ("message", "value"),
    [
        ("Write the date as YYYY-MM-DD.", "2030-06-15"),
        ("Use the form +49 30 1234567.", "+49 30 1234567"),
        ("The code must have 5 digits.", "12345"),
        ("Must be at least 10 characters long", "quokkaxxxx"),
        ("Enter a number between 100 and 200.", "150"),
        ("Must be greater than 17", "18"),
        ("This field is required.", ""),
    ],
)
def test_an_error_message_gives_its_format(message, value):
    assert spelled_out(message, MOMENT, is_error=True) == value


def test_an_app_cannot_have_a_variable_typed_for_it():
    assert text_to_confirm('Type "${oc.env:HOME}" to confirm') == ""


PIECES = [
    "DD",
    "MM",
    "YYYY",
    "/",
    " ",
    "9",
    "9" * 400,
    "X",
    "#",
    '"',
    "type ",
    "confirm ",
    "digits ",
]
PIECES += ["characters ", "at least ", "e.g. ", "${oc.env:A}", "-", ".", "²"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join) | st.text(), st.booleans())
def test_any_text_gives_a_short_value_without_a_reference(text, is_error):
    value = spelled_out(text, MOMENT, is_error=is_error)
    assert (len(value) <= 400, REFERENCE.search(value)) == (True, None)


@pytest.mark.parametrize(
    ("accept", "start"),
    [
        (".jpg,.jpeg", b"\xff\xd8\xff"),
        (".JPEG", b"\xff\xd8\xff"),
        ("image/*", b"\x89PNG"),
        (".psd, image/gif", b"GIF8"),
        ("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", b"PK"),
        (".ics", b"quokka"),
        ("", b"quokka"),
    ],
)
def test_a_sample_has_the_format_that_an_input_accepts(accept, start):
    assert sample_file(sample_for(accept)).read_bytes().startswith(start)


@given(st.text())
def test_any_accept_has_a_sample_and_no_path_has_one(text):
    assert sample_file(sample_for(text)).is_file()
    assert sample_file(f"../{text}") is None
