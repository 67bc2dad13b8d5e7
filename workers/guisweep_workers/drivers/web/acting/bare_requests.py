"""Sends the request of a `request` action, or finds the user's action that sends the same."""

import base64
from typing import Any

from guisweep_workers.core.model import Action, Kind
from guisweep_workers.core.samples import sample_file
from guisweep_workers.drivers.web.acting.page import Page


def send_request(page: Page, action: Action) -> bool:
    """Send the request from the page. False if its URL is out of scope, or no app page shows."""
    request = _described(page, action)
    return page.profile.scope.explores(request["url"]) and bool(page.ask("sendRequest", request))


def user_action(page: Page, action: Action) -> Action | None:
    """Return the click or the submit that comes closest to the request, if the page has one."""
    if action.value is not None or not (found := page.ask("userAction", _described(page, action))):
        return None
    verb, target, fields = found
    return Action(Kind(verb), target, fields=tuple(map(tuple, fields)))


def _described(page: Page, action: Action) -> dict[str, Any]:
    method, _, path = action.target.partition(" ")
    values = {value for _, value in action.fields if action.content_type.startswith("multipart/")}
    files = filter(None, map(sample_file, values))
    return {
        "method": method,
        "url": page.profile.scope.home + path,
        "fields": action.fields,
        "body": action.value,
        "contentType": action.content_type,
        "headers": action.headers,
        "files": {file.name: base64.b64encode(file.read_bytes()).decode() for file in files},
    }
