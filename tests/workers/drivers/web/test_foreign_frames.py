"""Frames of other origins."""

import pytest
from driving import do, offered, texts


@pytest.fixture
def framed(visit, site, other_site):
    def framed(kind, **keys):
        frame = f"<iframe src={other_site.url}/forms/in_frame.html></iframe>"
        listener = "<script src=/say.js></script><script>onmessage = ({data}) => say(data)</script>"
        site.replaced["/page"] = (
            f"<!doctype html><div style='height: 2000px'></div>{listener}{frame}"
        )
        return visit("page", origins={kind: [other_site.url]}, **keys)

    return framed


def test_a_frame_of_an_allowed_origin_is_explored_without_its_page_noticing(framed):
    driver = framed("request")
    assert "submit iframe >>> #go" in offered(driver)
    do(driver, "submit iframe >>> #go", fields=(("iframe >>> #word", "hello"),))
    do(driver, "upload iframe >>> #file", "sample.csv")
    assert [w.text for w in driver.observe().widgets if w.tag == "p"] == ["hello", "sample.csv"]
    assert driver.observe().find("iframe >>> #next").link == ""
    do(driver, "click iframe >>> #next")
    assert "Save" in texts(driver)


def test_a_frame_of_an_origin_that_is_only_for_the_login_is_not_explored(framed):
    assert offered(framed("login")) == []


def test_exclusions_hold_in_such_a_frame(framed):
    driver = framed("request", exclude={"selectors": ["form"], "urls": ["/actions/*"]})
    assert offered(driver) == []
