import pytest
from driving import do


def faults_of(driver):
    do(driver, "click #go")
    return driver.faults()


@pytest.mark.parametrize(
    ("page", "kind", "start"),
    [
        ("exception", "exception", "TypeError: "),
        ("rejection", "rejection", "RangeError: no such page"),
        ("boundary", "logged_error", "TypeError: "),
        ("server_error", "server_error", "503 POST /status/503/"),
        ("page_error", "server_error", "500 GET /status/500"),
    ],
)
def test_a_fault_is_seen_and_is_the_same_on_another_port(
    visit, libraries, site, other_site, page, kind, start
):
    (fault,) = faults_of(visit(f"faults/{page}.html"))
    assert (fault.kind, fault.message[: len(start)]) == (kind, start)
    other_site.folders = site.folders
    assert faults_of(visit(f"{other_site.url}/faults/{page}.html")) == [fault]


def test_a_stack_names_the_apps_code_and_not_ours(visit):
    (fault,) = faults_of(visit("faults/exception.html"))
    assert "/faults/exception.html:" in fault.stack
    assert "guisweep" not in fault.stack


@pytest.mark.parametrize("kind", ["console", "broken_link"])
def test_console_lines_and_broken_links_count_only_when_asked_for(visit, kind):
    assert faults_of(visit(f"faults/{kind}.html")) == []
    (fault,) = faults_of(visit(f"faults/{kind}.html", extra_faults=[kind]))
    assert fault.kind == kind


@pytest.mark.parametrize("noise", ["no such page", r"Range\w+: no"])
def test_known_noise_is_ignored(visit, noise):
    assert faults_of(visit("faults/rejection.html", ignore_faults=["(unclosed", noise])) == []


@pytest.mark.parametrize("leaves", [False, True])
def test_a_request_cut_off_by_the_next_page_is_no_fault_but_a_failed_one_is(visit, site, leaves):
    site.replaced["/calls.html"] = (
        "<!doctype html><button id='go' onclick=\"fetch('/slow?3').catch(console.error);"
        + ("setTimeout(() => location.assign('/blank.html'), 50)" if leaves else "window.stop()")
        + '">Go</button>'
    )
    assert len(faults_of(visit("calls.html"))) == (0 if leaves else 1)
