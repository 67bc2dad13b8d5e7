import ssl
import subprocess

import pytest
from driving import do, offered, texts
from sites import Site

from guisweep_workers.core.errors import AppError


def test_nothing_reaches_another_origin_and_the_origin_is_named(visit, other_site):
    driver = visit(f"faults/reach_out.html?other={other_site.url}")
    assert "click #away" not in offered(driver)
    for button in ("call", "leave", "pop"):
        do(driver, f"click #{button}")
        assert driver.observe().url.startswith("/faults/reach_out.html")
    assert other_site.requests == []
    assert driver.tags()["blocked_origins"] == other_site.url
    assert driver.faults() == []


def test_an_error_from_our_blocking_is_set_aside_but_a_real_one_counts(visit, other_site):
    driver = visit(f"faults/reach_out.html?other={other_site.url}")
    do(driver, "click #library")
    do(driver, "click #typo")
    assert [fault.message for fault in driver.faults()] == [
        "ReferenceError: misspelt is not defined"
    ]
    assert "Widgetry" in driver.tags()["warning/set_aside"]


def test_an_allowed_origin_is_reached_but_not_explored(visit, other_site):
    page = f"faults/reach_out.html?other={other_site.url}"
    driver = visit(page, origins={"request": [other_site.url]})
    do(driver, "click #call")
    assert "answered" in texts(driver)
    do(driver, "click #fail")
    assert [fault.message for fault in driver.faults()] == ["500 GET /status/500"]
    assert "click #away" not in offered(driver)
    do(driver, "click #leave")
    assert driver.observe().url == f"/{page}"
    assert not driver.tags()["blocked_origins"]


def test_a_start_page_that_leads_elsewhere_says_where(visit, other_site):
    with pytest.raises(AppError, match=f"Blocked on the way: {other_site.url}"):
        visit(f"redirect?{other_site.url}/blank.html")


def test_excluded_and_log_out_controls_are_left_alone(visit, site):
    driver = visit(
        "faults/excluded.html", exclude={"selectors": [".danger"], "urls": ["/billing/*"]}
    )
    assert [widget.locator for widget in driver.observe().widgets] == ["#sneak"]
    do(driver, "click #sneak")
    assert driver.observe().url == "/faults/excluded.html"
    assert "/billing/pay" not in site.paths


def test_log_out_controls_can_be_allowed(visit):
    driver = visit("faults/excluded.html", exclude={"logout": False})
    assert {"click #leave", "click #quit"} <= set(offered(driver))


def test_a_broken_selector_is_named(visit):
    with pytest.raises(AppError, match=r"'div\[\[' .* not a valid selector"):
        visit("blank.html", exclude={"selectors": ["div[["]})


def test_a_self_signed_certificate_needs_verify_tls_off(visit, tmp_path):
    pem = tmp_path / "site.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout {0} -out {0}"
    subprocess.run(command.format(pem).split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    with Site(tls) as site:
        with pytest.raises(AppError, match="verify_tls"):
            visit(f"{site.url}/blank.html", start_seconds=1)
        assert texts(visit(f"{site.url}/blank.html", verify_tls=False)) == ["Nothing here"]
