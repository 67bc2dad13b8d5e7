"""Sends plain HTTP requests, as to check an app. It uses no proxy and follows no redirect."""

import http.client
import ipaddress
import queue
import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cache
from urllib.parse import SplitResult, quote, urlsplit

import psutil

TIMED_OUT = "it timed out. Check the address, and that the app is not busy or behind a firewall."

_UNESCAPED = "!$%&'()*+,/:;=?@[]^|~"  # as a browser leaves them in a URL


def why_no_response(url: str, verify_tls: bool, seconds: float) -> str | None:
    """Return why `url` gives no status below 500 in time, and how to fix that; None if it does.

    The first sentence becomes part of the id of a `down` fault, so its wording must not change.
    """
    result: queue.SimpleQueue[str | None] = queue.SimpleQueue()
    # Use a thread, since a socket timeout limits neither a DNS lookup nor a trickling response.
    threading.Thread(
        target=lambda: result.put(_diagnose(urlsplit(url), verify_tls, seconds + 1)), daemon=True
    ).start()
    try:
        return result.get(timeout=seconds)
    except queue.Empty:
        return TIMED_OUT


def http_status(url: str, verify_tls: bool, seconds: float) -> int | None:
    """Return the HTTP status that a visitor without a login gets, or None."""
    try:
        return _status(urlsplit(url), verify_tls, seconds)
    except (OSError, UnicodeError, http.client.HTTPException):
        return None


def is_on_this_machine(url: str) -> bool:
    try:
        found = socket.getaddrinfo(*endpoint(urlsplit(url)), type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return False
    interfaces = psutil.net_if_addrs().values()
    local = {entry.address.partition("%")[0] for entries in interfaces for entry in entries}
    addresses = (ipaddress.ip_address(entry[4][0]) for entry in found)
    return all(ip.is_loopback or ip.is_unspecified or str(ip) in local for ip in addresses)


def accepts_connections(url: str) -> bool:
    try:
        socket.create_connection(endpoint(urlsplit(url)), timeout=1).close()
    except OSError:
        return False
    return True


def _diagnose(url: SplitResult, verify_tls: bool, seconds: float) -> str | None:
    try:
        status = _status(url, verify_tls, seconds)
    except ConnectionRefusedError:
        return "the connection was refused. Check that the app is running, and on that port."
    except (socket.gaierror, UnicodeError, http.client.InvalidURL):
        return f"the host '{url.hostname}' is unknown. Check its spelling."
    except ssl.SSLCertVerificationError as error:
        return (
            f"its certificate is not trusted ({error.verify_message}). To accept it, put "
            "'verify_tls: false' in the app file, or add app.verify_tls=false to the command."
        )
    except ssl.SSLError as error:
        return f"it does not speak TLS ({error.reason}). Try http:// in place of https://."
    except (http.client.HTTPException, ConnectionError):
        return "what listens there gave no HTTP answer. Check the port, and http:// or https://."
    except OSError as error:
        return f"{error.strerror or error}. Check the address."
    return f"it gives status {status}. See the app's own log." if status >= 500 else None


def _status(url: SplitResult, verify_tls: bool, seconds: float) -> int:
    with http_exchange("GET", url, {"accept": "text/html,*/*"}, None, verify_tls, seconds) as reply:
        return reply.status


@contextmanager
def http_exchange(
    method: str,
    url: SplitResult,
    headers: Mapping[str, str],
    body: bytes | None,
    verify_tls: bool,
    seconds: float,
) -> Iterator[http.client.HTTPResponse]:
    """Send one request on a connection of its own. An idle one would block a simple server."""
    with closing(http.client.HTTPConnection(url.hostname or "", url.port)) as connection:
        connection.sock = socket.create_connection(endpoint(url), seconds)
        connection.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if url.scheme == "https":
            context = _tls_context(verify_tls)
            connection.sock = context.wrap_socket(connection.sock, server_hostname=url.hostname)
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        host = url.netloc.rpartition("@")[2].encode("idna").decode()
        all_headers = {**headers, "Host": host, "Connection": "close"}
        connection.request(method, quote(target, safe=_UNESCAPED), body, all_headers)
        with connection.getresponse() as response:
            yield response


@cache
def _tls_context(verifies: bool) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if not verifies:
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
    return context


def endpoint(url: SplitResult) -> tuple[str, int]:
    host = url.hostname or ""
    # Browsers send every *.localhost to this machine; not every resolver does.
    host = "localhost" if host.endswith(".localhost") else host
    return host, url.port or (443 if url.scheme == "https" else 80)
