"""Turns a request that the browser has sent into an action that repeats it."""

import re
from base64 import b64decode
from collections.abc import Container
from dataclasses import replace

from guisweep_workers.core.requests import Call, method_and_url, query_pairs
from guisweep_workers.core.secrets import MASK, REFERENCE, Secrets
from guisweep_workers.drivers.web.bare.tokens import Tokens
from guisweep_workers.drivers.web.browsers.signals import SentRequest
from guisweep_workers.drivers.web.recording.bare_requests import request_action

JSON_TEXT = re.compile(r'"([^"\\]+)": ?"([^"\\]*)"')
# The browser sets these itself, or they would make the server leave the body out.
_NOT_REPEATED = re.compile(
    r"sec-|if-|content-|accept-|(user-agent|referer|origin|cookie|range|upgrade-insecure-requests)$"
)


def repeatable(
    sent: SentRequest, secrets: Secrets, tokens: Tokens, login_headers: Container[str]
) -> Call:
    """Return the request with its secrets masked, and remember its tokens."""
    headers = {name.lower(): value for name, value in sent.headers.items()}
    body = b"".join(map(b64decode, sent.body_parts))
    request = request_action(sent.method, sent.url, headers.get("content-type", ""), body)
    method, url = method_and_url(request)
    path, shown = url.partition("?")[0], secrets.hide_name(REFERENCE.sub("", url))
    for name, value in query_pairs(url) if MASK in shown else ():
        tokens.masked(path, name, value)

    def masked_text(pair: re.Match[str]) -> str:
        return f'"{pair[1]}": "{tokens.masked(path, pair[1], pair[2])}"'

    text = request.value and JSON_TEXT.sub(masked_text, request.value)
    added = {} if sent.is_page else {"accept": "*/*"} | headers
    request = replace(
        request,
        target=f"{method} {shown}",
        value=text and secrets.hide(_without_app_references(text, secrets)),
        fields=tuple(
            (secrets.hide(name), tokens.masked(path, name, value)) for name, value in request.fields
        ),
        headers=tuple(
            (name, tokens.masked_header(name, value))
            for name, value in sorted(added.items())
            if not _NOT_REPEATED.match(name) and name not in login_headers
        ),
    )
    return Call(request, sent.is_page)


def _without_app_references(text: str, secrets: Secrets) -> str:
    """Keep only the references to this app's secrets. A replay would reveal any other."""
    return REFERENCE.sub(lambda found: found[0] * (secrets.restore(found[0]) != found[0]), text)
