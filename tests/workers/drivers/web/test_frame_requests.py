"""A step's requests include those of the page's frames."""

from driving import do


def test_a_form_in_a_frame_shows_among_the_requests_of_its_step(site, visit):
    site.replaced |= {
        "/outer.html": "<iframe src=/inner.html></iframe>",
        "/inner.html": "<form method=post action=/saved.html><button id=go>Go</button></form>",
        "/saved.html": "<p>Saved</p>",
    }
    driver = visit("outer.html")
    do(driver, "click iframe >>> #go")
    assert [(r.method, r.url, r.status) for r in driver.requests()] == [
        ("POST", "/saved.html", 200)
    ]
