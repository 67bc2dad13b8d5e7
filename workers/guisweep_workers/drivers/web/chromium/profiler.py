"""JavaScript coverage from V8, over the app's own scripts."""

import contextlib
import queue
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from fnmatch import fnmatchcase
from hashlib import blake2b
from urllib.parse import urlsplit

from guisweep_workers.core.normalizing import mask_ids
from guisweep_workers.coverage.javascript import ScriptLines, by_source
from guisweep_workers.coverage.meter import Tally
from guisweep_workers.coverage.source_maps import SourceMap
from guisweep_workers.drivers.web.chromium.tab import Tab
from guisweep_workers.drivers.web.connection import Message
from guisweep_workers.drivers.web.sources import AppSources
from guisweep_workers.drivers.web.url_scope import UrlScope

MEASURE = "javascript"
COLLECTOR = "__guisweepCollectGarbage"
_ANSWER_SECONDS = 1.0  # a busy page's report is counted at the next reading
_PATIENT_SECONDS = 5.0  # for a closing tab, and for the first and last readings
# While it measures, V8 keeps alive every document that has run. Only a new start lets them go.
_DOCUMENTS_BETWEEN_RENEWALS = 20
_HOLD = "if (window === top) (function guisweepHold() { debugger; })();"


@dataclass(slots=True)
class _Script:
    path: str
    is_inline: bool
    source: Future[Message] | None
    name: str = ""
    lines: ScriptLines | None = None
    url: str = ""
    map_reference: str = ""


class V8Meter:
    """Measures the lines of the app's scripts that have run, in all tabs."""

    def __init__(
        self, scope: UrlScope, omit: Sequence[str], sources: AppSources | None = None
    ) -> None:
        self._scope = scope
        self._sources = sources
        self._omit = omit
        self._tally = Tally()
        self._by_content: dict[str, _Script] = {}
        self._watched: dict[Tab, dict[str, _Script]] = {}  # each tab's scripts, by V8's id
        self._reports: queue.SimpleQueue[tuple[_Script, list[Message]]] = queue.SimpleQueue()
        self._counting = threading.Lock()
        self._documents = 0
        self._holds: dict[Tab, Future[Message]] = {}

    def watch(self, tab: Tab) -> None:
        scripts = self._watched[tab] = {}
        tab.on_script = lambda event: self._on_script(tab, scripts, event)
        tab.enable_debugger()
        tab.send("Profiler.enable")
        _start(tab)
        tab.handlers["Page.domContentEventFired"] = lambda _: self._on_document(tab)
        tab.handlers["Debugger.paused"] = lambda event: self._on_pause(tab, event)
        self._holds[tab] = tab.send("Page.addScriptToEvaluateOnNewDocument", source=_HOLD)

    def never_pause(self, tab: Tab) -> None:
        """Stop holding new documents.

        Another client's debugger would stop at the hold too. The tab then has no renewals.
        """

        def remove(added: Future[Message]) -> None:
            if added.exception() is None:
                tab.send("Page.removeScriptToEvaluateOnNewDocument", **added.result())

        tab.handlers.pop("Page.domContentEventFired")
        tab.handlers.pop("Debugger.paused")
        tab.send("Debugger.setSkipAllPauses", skip=True)
        self._holds.pop(tab).add_done_callback(remove)

    def release(self, tabs: Sequence[Tab], *, measure: bool) -> None:
        if measure:
            self._take(tabs, _PATIENT_SECONDS)
        for tab in tabs:
            self._watched.pop(tab, None)
            self._holds.pop(tab, None)

    def collect(self) -> None:
        self._take(list(self._watched), _PATIENT_SECONDS)

    def read(self) -> Mapping[str, Tally]:
        self._take(list(self._watched), _ANSWER_SECONDS)
        with self._counting:
            for _ in range(self._reports.qsize()):
                self._count(*self._reports.get())
        return {MEASURE: self._tally}

    def read_by_source(self) -> Mapping[str, Tally]:
        maps: dict[str, tuple[ScriptLines, SourceMap]] = {}
        with self._counting:
            for script in (own for own in list(self._by_content.values()) if own.map_reference):
                found = self._sources and self._sources.source_map(script.url, script.map_reference)
                if found and script.lines:
                    maps.setdefault(script.name, (script.lines, found))
            return {MEASURE: by_source(self._tally, maps) if maps else self._tally}

    def _on_document(self, tab: Tab) -> None:
        self._documents += 1
        # A new start loses what is compiled, and tabs may share a renderer.
        if self._documents >= _DOCUMENTS_BETWEEN_RENEWALS and len(self._watched) == 1:
            tab.send("Debugger.setSkipAllPauses", skip=False)

    def _on_pause(self, tab: Tab, event: Message) -> None:
        """Read the old document's coverage.

        The next document is held before any of its scripts, so none of them is missed.
        """
        if event["callFrames"][0]["functionName"] != "guisweepHold":
            tab.send("Debugger.resume")
            return
        if list(self._watched) == [tab]:
            self._renew(tab)
        # Chromium lets a resume overtake other commands, so it waits for the last one's answer.
        last = tab.send("Debugger.setSkipAllPauses", skip=True)
        last.add_done_callback(lambda _: tab.send("Debugger.resume"))

    def _renew(self, tab: Tab) -> None:
        self._documents = 0
        self._ask(tab).add_done_callback(lambda _: self._watched.get(tab, {}).clear())
        tab.send("Profiler.stopPreciseCoverage")
        # Or the start would find the old documents on the heap, and hold them anew.
        tab.send("Runtime.evaluate", expression=f"{COLLECTOR}()")
        _start(tab)

    def _on_script(self, tab: Tab, scripts: dict[str, _Script], event: Message) -> None:
        url = event.get("embedderName") or event["url"]
        if not (self._scope.belongs_to_app(url) or self._is_module(scripts, event)):
            return
        path = urlsplit(url).path
        if any(fnmatchcase(name, glob) for glob in self._omit for name in (path, path[1:])):
            return
        if event["hash"] not in self._by_content:
            source = tab.send("Debugger.getScriptSource", scriptId=event["scriptId"])
            is_inline = bool(event["startLine"] or event["startColumn"])
            self._by_content[event["hash"]] = _Script(
                path, is_inline, source, url=url, map_reference=event.get("sourceMapURL", "")
            )
        scripts[event["scriptId"]] = self._by_content[event["hash"]]

    def _is_module(self, scripts: Mapping[str, _Script], event: Message) -> bool:
        """Say whether a script is one of the app's modules.

        Text that the app's own code evaluates under a name, as a module loader does.
        """
        if event.get("embedderName") or not event.get("hasSourceURL"):
            return False
        return any(
            caller["scriptId"] in scripts or self._scope.belongs_to_app(caller["url"])
            for caller in event.get("stackTrace", {}).get("callFrames", ())
        )

    def _take(self, tabs: Sequence[Tab], seconds: float) -> None:
        wait([self._ask(tab) for tab in tabs], seconds)

    def _ask(self, tab: Tab) -> Future[None]:
        """Ask a tab for its coverage.

        V8 gives each count once, so a report that comes late must still be kept.
        """
        done: Future[None] = Future()
        scripts = self._watched.get(tab, {})
        answer = tab.send("Profiler.takePreciseCoverage")
        answer.add_done_callback(lambda answer: self._keep(answer, scripts, done))
        return done

    def _keep(
        self, answer: Future[Message], scripts: Mapping[str, _Script], done: Future[None]
    ) -> None:
        if answer.exception() is None:
            for report in answer.result()["result"]:
                if script := scripts.get(report["scriptId"]):
                    self._reports.put((script, report["functions"]))
        done.set_result(None)

    def _count(self, script: _Script, functions: list[Message]) -> None:
        if script.source:
            if not script.source.done():
                self._reports.put((script, functions))
                return
            with contextlib.suppress(Exception):
                self._declare(script, script.source.result()["scriptSource"])
            script.source = None
        for unit in script.lines.run_by(functions) if script.lines else ():
            self._tally.mark(script.name, unit)

    def _declare(self, script: _Script, source: str) -> None:
        script.lines = ScriptLines(source)
        script.name = script.path
        if script.is_inline:
            # Named by content, less the tokens and ids that a server writes into it.
            digest = blake2b(mask_ids(source).encode(errors="replace"), digest_size=4).hexdigest()
            script.name = f"inline-{digest}"
        self._tally.declare(script.name, dict.fromkeys(script.lines.units, 1))


def _start(tab: Tab) -> None:
    # Without counts, V8 may go on optimising the code that it has reported.
    tab.send("Profiler.startPreciseCoverage", callCount=False, detailed=True)
