"""Many requests that fail in one way, with no traceback, are one fault."""

from guisweep_workers.core.fault_identity import http_error_fault
from guisweep_workers.core.requests import link_request
from guisweep_workers.core.words import plain_word_set
from guisweep_workers.referee.untraced_errors import UntracedErrors


def numbered(*failures, is_offered=False):
    errors, ids = UntracedErrors(), {}
    faults = (
        errors.first_like(
            http_error_fault(500, "GET", url),
            link_request(url),
            plain_word_set(text),
            is_offered=is_offered or url.endswith("offered"),
        )
        for url, text in failures
    )
    return [ids.setdefault(fault.id, len(ids)) for fault in faults]


def test_a_generic_error_page_is_one_fault_for_each_path():
    urls = ("/trees?sort=age", "/trees?size=big", "/birds?sort=age")
    assert numbered(*((url, "Server error") for url in urls)) == [0, 0, 1]


def test_an_error_page_that_names_its_cause_is_one_fault_for_each_cause():
    assert numbered(
        ("/trees?sort=age", "Cannot order by age"),
        ("/trees?size=big", "The page is too large"),
        ("/birds?sort=wings&size=all", "Cannot order by wings"),
    ) == [0, 1, 0]


def test_an_offered_request_is_not_taken_for_a_hand_made_one():
    urls = ("/trees?sort=age", "/trees?sort=offered", "/trees?a=offered", "/trees?b=c")
    assert numbered(*((url, "Server error") for url in urls)) == [0, 1, 1, 0]
