"""Finds the pages that other roles have a link to, but the chosen role does not."""

import logging
import time
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.normalizing import mask_prose
from guisweep_workers.core.words import LOG_OUT
from guisweep_workers.drivers.driver import Driver
from guisweep_workers.drivers.web.driver import WebDriver
from guisweep_workers.drivers.web.oracles.properties import UnlinkedPage
from guisweep_workers.drivers.web.url_scope import url_path
from guisweep_workers.referee.states import url_route

log = logging.getLogger(__name__)

MAX_PAGES = 100
_MAX_SIGNS = 5  # texts by which a page is recognised


@dataclass(slots=True)
class Survey:
    """What one role reaches by following links. It opens one page of each route."""

    linked: dict[str, tuple[str, str]] = field(default_factory=dict)  # URL, and linking route
    texts: dict[str, list[str]] = field(default_factory=dict)  # of the pages that opened
    tried: set[str] = field(default_factory=set)


def unlinked_pages(surveys: Mapping[str, Survey], chosen_role: str) -> dict[str, UnlinkedPage]:
    """Return, by URL, the pages that only other roles have a link to. `surveys` is by role."""
    chosen, pages = surveys[chosen_role], dict[str, UnlinkedPage]()
    known = {mask_prose(text) for texts in chosen.texts.values() for text in texts}
    for role, survey in surveys.items():
        hidden = set[str]()
        for route, (address, source) in survey.linked.items():
            # If the chosen role's survey never got to the linking page, it may have the link too.
            if route in chosen.linked or (source and source not in chosen.tried | hidden):
                continue
            hidden.add(route)
            signs = [text for text in survey.texts.get(route, ()) if mask_prose(text) not in known]
            if signs:
                pages.setdefault(address, UnlinkedPage(role, tuple(signs[:_MAX_SIGNS])))
    log.info("%d pages have a link only for other roles than '%s'.", len(pages), chosen_role)
    return pages


def survey_links(driver: Driver, seconds: float) -> Survey:
    """Follow a web app's links breadth first, as the role that the driver is logged in with."""
    assert isinstance(driver, WebDriver)
    survey, deadline = Survey(), time.monotonic() + seconds
    route = url_route(start := driver.observe().url)[0]
    survey.linked[route], waiting = (start, ""), deque([route])
    while waiting and len(survey.tried) < MAX_PAGES and time.monotonic() < deadline:
        survey.tried.add(route := waiting.popleft())
        driver.perform(Action(Kind.GOTO, survey.linked[route][0]))
        screen, profile = driver.observe(), driver.session.page.profile
        if profile.page_status < 400 and url_route(screen.url)[0] == route:
            texts = (widget.text for widget in screen.widgets if not widget.input)
            usable = (t for t in texts if len(t) > 3 and "${" not in t and t[0] != "/")
            survey.texts[route] = list(dict.fromkeys(usable))
        for url, text in driver.session.query("links") or []:
            address = driver.secrets.hide_name(url_path(url))
            logs_out = LOG_OUT.search(f"{urlsplit(url).path} {text}")
            linked_route = url_route(address)[0]
            if profile.scope.explores(url) and not logs_out and linked_route not in survey.linked:
                survey.linked[linked_route] = address, route
                waiting.append(linked_route)
    return survey
