"""Sends a bare request over HTTP, as the browser would have sent it."""

import http.client
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from mimetypes import guess_type
from urllib.parse import quote, unquote_plus, urlencode, urljoin, urlsplit

from urllib3 import encode_multipart_formdata

from guisweep_workers.apps.probe import http_exchange
from guisweep_workers.core.model import Action
from guisweep_workers.core.operations import name_in_body
from guisweep_workers.core.requests import NO_FILE, Document, link_request, method_and_url
from guisweep_workers.core.samples import sample_file
from guisweep_workers.core.secrets import MASK
from guisweep_workers.drivers.web.bare.calls import JSON_TEXT
from guisweep_workers.drivers.web.bare.cookies import CookieJar
from guisweep_workers.drivers.web.bare.documents import DocumentReader
from guisweep_workers.drivers.web.bare.tokens import Tokens
from guisweep_workers.drivers.web.browsers import signals
from guisweep_workers.drivers.web.browsers.browser import Profile
from guisweep_workers.drivers.web.browsers.network_secrets import learn_headers
from guisweep_workers.drivers.web.browsers.signals import FailedRequest, Response, ResponseBody

_MAX_REDIRECTS, _MAX_BYTES, _MAX_ERROR_BODY = 20, 5_000_000, 100_000
_REDIRECTS, _KEEP_METHOD = (301, 302, 303, 307, 308), (307, 308)
_MASKED_PAIR = re.compile(r"(?<=[?&])([^&=]+)=[^&]*\*{3}[^&]*")
_CSRF = re.compile("[cx]srf", re.IGNORECASE)
_PAGE_HEADERS = {"accept": "text/html,*/*;q=0.8", "accept-language": "en-US,en;q=0.9"}


@dataclass(slots=True)
class Exchange:
    """A request with its redirects."""

    document: Document
    signals: list[Response | FailedRequest | ResponseBody] = field(default_factory=list)
    has_timed_out: bool = False


class BareClient:
    """Sends requests with the cookies of one window. `is_allowed` takes the URL of a redirect."""

    def __init__(
        self,
        profile: Profile,
        jar: CookieJar,
        user_agent: str,
        tokens: Tokens,
        reader: DocumentReader,
        is_allowed: Callable[[str], bool],
    ) -> None:
        self.jar = jar
        self._profile, self._secrets, self._home = profile, profile.secrets, profile.scope.home
        self._tokens, self._reader, self._is_allowed = tokens, reader, is_allowed
        self._headers = _PAGE_HEADERS | {"user-agent": user_agent}

    def send(self, request: Action, page: str) -> Exchange:
        """Send a request of `page`. If a token that it needs is spent, load that page first."""
        method, url = method_and_url(request)
        path = url.partition("?")[0]
        if url != page and any(self._tokens.is_spent(path, n) for n in _masked_names(request)):
            self.send(link_request(page), page)

        def fresh(name: str, value: str) -> str:
            return self._tokens.spend(path, name) if MASK in value else self._secrets.restore(value)

        url = _MASKED_PAIR.sub(
            lambda pair: f"{pair[1]}={quote(fresh(unquote_plus(pair[1]), MASK), safe='*')}",
            self._secrets.restore_name(url),
        )
        body, content_type = _body(request, fresh)
        headers = self._headers | {n: self._header(n, value) for n, value in request.headers}
        headers["referer"] = quote(self._home + self._secrets.restore_name(page), safe="%/:?&=@+")
        headers |= {name.lower(): value for name, value in self._profile.headers.items()}
        return self._follow(method, self._home + url, headers, body, content_type)

    def _header(self, name: str, value: str) -> str:
        if MASK not in value:
            return self._secrets.restore(value)
        # A script copies this token from a cookie, which may have changed since its last call.
        cookies = (text for key, text in self.jar.values.items() if _CSRF.search(key))
        copied = unquote_plus(next(cookies, "").replace("+", "%2B")) if _CSRF.search(name) else ""
        return value.replace(MASK, copied or self._tokens.spend("", name))

    def _follow(
        self, method: str, url: str, headers: dict[str, str], body: bytes | None, content_type: str
    ) -> Exchange:
        profile, first = self._profile, (method, url)
        exchange = Exchange(self._reader.read(url, 0, "", ""))
        name = (
            name_in_body(body.decode(errors="replace")) if body and "json" in content_type else ""
        )
        for _ in range(_MAX_REDIRECTS):
            sent = headers | ({"cookie": self.jar.header} if self.jar.values else {})
            sent |= {"origin": self._home} if method != "GET" else {}
            sent |= {"content-type": content_type} if body is not None else {}
            try:
                parts, limits = urlsplit(url), (profile.verify_tls, profile.timeout)
                with http_exchange(method, parts, sent, body, *limits) as response:
                    status, wait = response.status, response.headers.get("retry-after", "")
                    exchange.signals.append(
                        Response(status, method, url, True, name=name, retry_after=wait)
                    )
                    text = self._read(response, url)
            except (TimeoutError, ValueError) as error:  # A header's value may be invalid.
                exchange.has_timed_out = isinstance(error, TimeoutError)
                return exchange
            except (OSError, http.client.HTTPException) as error:
                exchange.signals.append(FailedRequest(method, url, _reason(error), "other", name))
                return exchange
            if not (following := self._redirect(response, url)):
                media_type = response.headers.get_content_type()
                exchange.document = self._reader.read(url, status, media_type, text)
                if "json" in media_type and status < 500 and len(text) < _MAX_ERROR_BODY:
                    exchange.signals.append(ResponseBody(status, method, url, text))
                return exchange
            if status not in _KEEP_METHOD and (method == "POST" or status == 303):
                method, body, name = "GET", None, ""
            url = following
        exchange.signals.append(FailedRequest(*first, signals.REDIRECT_LOOP, "other"))
        return exchange

    def _read(self, response: http.client.HTTPResponse, url: str) -> str:
        """Take a response's cookies, and return its body. A stream that goes on is cut off."""
        for cookie in response.headers.get_all("set-cookie", ()):
            learn_headers(self._secrets, [("set-cookie", cookie)])
            self.jar.store(cookie, url)
        if response.headers.get_content_type() == "text/event-stream":
            return ""
        data, deadline = bytearray(), time.monotonic() + self._profile.timeout
        while len(data) < _MAX_BYTES and time.monotonic() < deadline:
            if not (chunk := response.read1(_MAX_BYTES)):
                break
            data += chunk
        with suppress(LookupError):
            return data.decode(response.headers.get_content_charset("utf-8"), "replace")
        return ""

    def _redirect(self, response: http.client.HTTPResponse, url: str) -> str:
        with suppress(ValueError):
            if response.status in _REDIRECTS and (location := response.headers.get("location")):
                # The header was decoded as Latin-1, so this gives its bytes back.
                following = urljoin(url, quote(location, "%/:?&=#@+;,[]", "latin-1"))
                return following.partition("#")[0] if self._is_allowed(following) else ""
        return ""


def _masked_names(request: Action) -> Iterator[str]:
    yield from (name for name, value in request.fields if MASK in value)
    yield from (unquote_plus(pair[1]) for pair in _MASKED_PAIR.finditer(request.target))


def _body(request: Action, fresh: Callable[[str, str], str]) -> tuple[bytes | None, str]:
    """Return a request's body, with its secrets in plain text, and the body's content type."""
    if request.value is not None:

        def with_token(pair: re.Match[str]) -> str:
            return f'"{pair[1]}": "{fresh(pair[1], MASK)}"' if pair[2] == MASK else pair[0]

        text = JSON_TEXT.sub(with_token, request.value)
        text = text if MASK in text else fresh("", text)
        return text.encode(errors="replace"), request.content_type or "application/json"
    if not request.fields:
        return None, ""
    pairs = [(name, fresh(name, value)) for name, value in request.fields]
    if request.content_type.startswith("multipart/"):
        return encode_multipart_formdata([(name, _part(value)) for name, value in pairs])
    return urlencode(pairs, errors="replace").encode(), "application/x-www-form-urlencoded"


def _part(value: str) -> bytes | tuple[str, bytes, str]:
    if value == NO_FILE:
        return "", b"", "application/octet-stream"
    if file := sample_file(value):
        return value, file.read_bytes(), guess_type(value)[0] or "application/octet-stream"
    return value.encode(errors="replace")


def _reason(error: Exception) -> str:
    if isinstance(error, ConnectionRefusedError):
        return signals.REFUSED
    return signals.CLOSED if isinstance(error, OSError) else signals.BROKEN
