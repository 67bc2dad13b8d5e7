# mypy: disable-error-code="import-not-found, misc"
"""Runs Wapiti's crawler, and none of its attacks, in Wapiti's environment: crawl.py TAB URL

Wapiti parses the pages and chooses the requests. A blank page in the lent tab sends them, so that
they carry the login's cookies, and the referee sees each response and blocks what is excluded.
"""

import asyncio
import base64
import itertools
import json
import sys
from collections import deque
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag, urljoin

import httpx
from wapitiCore.net import Request
from wapitiCore.net.classes import CrawlerConfiguration
from wapitiCore.net.explorer import Explorer
from wapitiCore.net.scope import Scope
from wapitiCore.parsers.html_parser import AUTOFILL_VALUES
from websockets.asyncio.client import ClientConnection, connect

# The defaults of Wapiti's command line.
DEPTH = 40
TASKS = 32
QUERY_LIMIT = 0.2  # --scan-force normal
TIMEOUT_SECONDS = 10

# Wapiti's own values name a real site and a public mailbox, which the app might contact.
FIELD_VALUES = {"url": "https://example.com/", "email": "wapiti2021@example.com"}
SEND = Path(__file__).with_name("send.js").read_text(encoding="utf-8")
# They describe the body as it was sent, and the browser has already decoded it.
ENCODING_HEADERS = {"content-encoding", "content-length", "transfer-encoding"}

Message = dict[str, Any]


class Tab:
    """A DevTools connection to the lent tab."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket, self._ids = socket, itertools.count(1)
        self._replies: dict[int, asyncio.Future[Message]] = {}
        self._events: asyncio.Queue[Message] = asyncio.Queue()

    async def read(self) -> None:
        async for text in self._socket:
            if "id" in (message := json.loads(text)):
                self._replies.pop(message["id"]).set_result(message)
            else:
                self._events.put_nowait(message)
        raise ConnectionError("the browser closed the tab.")

    async def call(self, method: str, **params: object) -> Message:
        reply = self._replies[number := next(self._ids)] = asyncio.Future()
        await self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        if "error" in (message := await reply):
            raise ConnectionError(f"{method} failed: {message['error']}")
        return dict(message["result"])

    async def open_blank_page(self, url: str) -> None:
        """Show an empty page at `url` without asking the app, so that none of its scripts run.

        It is plain text, since the app's properties are checked on HTML pages.
        """
        await self.call("Fetch.enable", patterns=[{"resourceType": "Document"}])
        navigation = asyncio.create_task(self.call("Page.navigate", url=url))
        paused = await self._events.get()
        await self.call(
            "Fetch.fulfillRequest",
            requestId=paused["params"]["requestId"],
            responseCode=200,
            responseHeaders=[{"name": "Content-Type", "value": "text/plain"}],
            body="",
        )
        await navigation
        await self.call("Fetch.disable")


class TabTransport(httpx.AsyncBaseTransport):
    """Sends requests with the tab's `fetch`."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        sent = {
            "url": str(request.url),
            "method": request.method,
            "headers": dict(request.headers),  # `fetch` drops those that the browser must set
            "referrer": request.headers.get("referer", ""),
            "body": base64.b64encode(await request.aread()).decode(),
            "milliseconds": TIMEOUT_SECONDS * 1000,
        }
        call = f"(\n{SEND}\n)({json.dumps(sent)})"
        reply = await self._tab.call(
            "Runtime.evaluate", expression=call, awaitPromise=True, returnByValue=True
        )
        if "exceptionDetails" in reply:
            raise httpx.NetworkError("the request was blocked, or failed.", request=request)
        response = reply["result"]["value"]
        if response["redirect"]:  # `fetch` hides a redirect's target unless it follows it.
            return httpx.Response(302, headers={"location": response["redirect"]})
        headers = [
            (name, value.encode("latin-1"))
            for name, value in response["headers"]
            if name not in ENCODING_HEADERS
        ]
        body = base64.b64decode(response["body"])
        return httpx.Response(response["status"], headers=dict(headers), content=body)


def send_referrers(explorer: Explorer) -> None:
    """Make each link's request name its page, as a form's does. A replay tries a click there."""
    pages: dict[Request, str] = {}
    extract_links, send = explorer.extract_links, explorer._crawler.async_send

    def extract_and_note(response: Any, request: Request) -> list[Request]:
        found: list[Request] = extract_links(response, request)
        page = pages.get(request, "") if response.is_redirect else response.url
        for new_request in found:
            pages.setdefault(new_request, page)
        return found

    async def send_with_referrer(request: Request, **options: object) -> Any:
        page = request.referer or pages.get(request)
        return await send(request, headers={"referer": page} if page else None, **options)

    explorer.extract_links, explorer._crawler.async_send = extract_and_note, send_with_referrer


async def crawl(tab: Tab, url: str) -> None:
    AUTOFILL_VALUES.update(FIELD_VALUES)
    root = urljoin(url, "/")
    await tab.open_blank_page(urldefrag(url).url)  # With a fragment, the page would only scroll.
    start, scope = Request(url), Scope(Request(root), "folder")
    explorer = Explorer(CrawlerConfiguration(start), scope, asyncio.Event(), parallelism=TASKS)
    explorer.max_depth, explorer.qs_limit = DEPTH, QUERY_LIMIT
    # Wapiti has no setting for its transport. The new client also ignores proxy variables.
    crawler = explorer._crawler
    crawler._client = httpx.AsyncClient(headers=crawler.headers, transport=TabTransport(tab))
    send_referrers(explorer)
    print("crawling", flush=True)
    async for request, response in explorer.async_explore(deque([start])):
        print(response.status, request.method, request.url, flush=True)


async def main(tab_url: str, url: str) -> None:
    async with connect(tab_url, max_size=None, ping_interval=None, proxy=None) as socket:
        tab = Tab(socket)
        async with asyncio.TaskGroup() as tasks:
            reader = tasks.create_task(tab.read())
            await crawl(tab, url)
            reader.cancel()


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
