"""Runs an in-page tool in every document of a tab: inject.py TAB URL SEED FILE ...

The last file holds one function. It is called when each document has loaded, with a new random seed
and the start page's URL. The other files are its libraries.
"""

import itertools
import json
import sys
from concurrent.futures import Future
from pathlib import Path

from guisweep_workers.drivers.web.browsers.connection import Connection, Message
from guisweep_workers.drivers.web.reading.page_script import SCRIPT_NAME


def inject(tab: str, url: str, seed: str, *files: str) -> None:
    *libraries, function = (Path(file).read_text(encoding="utf-8") for file in files)
    # Under this name, the tool's frames are cut from the stacks of the app's faults.
    name = f"\n//# sourceURL={SCRIPT_NAME}-of-tool"
    connection, seeds = Connection(tab), itertools.count(int(seed) * 1_000_000 % 2**31)

    def report(response: Future[Message]) -> None:
        if not response.exception() and (failure := response.result().get("exceptionDetails")):
            print(failure.get("exception", {}).get("description", failure["text"]), flush=True)

    def on_event(event: Message) -> None:
        if event["method"] == "Page.loadEventFired":
            call = f"(\n{function}\n)({next(seeds)}, {json.dumps(url)}){name}"
            response = connection.send("Runtime.evaluate", expression=call, awaitPromise=True)
            response.add_done_callback(report)

    connection.call("Page.enable")
    for library in libraries:
        source = f"if (window === top) {{\n{library}\n}}{name}"
        connection.call("Page.addScriptToEvaluateOnNewDocument", source=source)
    connection.on_event = on_event
    connection.call("Page.navigate", url=url)
    print("injected", flush=True)
    connection.wait_until_closed()


if __name__ == "__main__":
    inject(*sys.argv[1:])
