"""Records the outcome of each operation, to tell whether a trial really explored the app."""

import json
from collections import Counter, deque
from collections.abc import Callable, Iterable, Sequence

from guisweep_workers.core.events import ROUTES_FORMAT, Artifact
from guisweep_workers.core.model import Action, Kind, Screen
from guisweep_workers.core.moves import Move
from guisweep_workers.core.operations import Operations, parse
from guisweep_workers.core.outcomes import NO_RESPONSE, Outcomes
from guisweep_workers.core.recent import Recent
from guisweep_workers.drivers.web.browsers.signals import FailedRequest, Response, Signal
from guisweep_workers.drivers.web.reading.page_script import Scan
from guisweep_workers.drivers.web.url_scope import UrlScope, url_path

_MAX_LINKS = 10_000
_BLANK, _LOGGED_OUT = "an empty page", "a lost login"
_DENIED = ("401", "403", "419", "429", "440")
_LAST_PAGES = 10
_LOGIN_PAGES = 3  # login, sign-up and reset, of which one may ask for no password


class Reach:
    """The outcomes of one driver's pages, calls and scripts. A `problem` is "" for a success."""

    def __init__(
        self, scope: UrlScope, hide: Callable[[str], str], operations: Operations, has_login: bool
    ) -> None:
        self.missing_code: dict[str, str] = {}  # scripts and styles by path, with their status
        self.outcomes = Outcomes(operations)
        self.failed_at: dict[str, Move] = {}  # where each operation first failed
        self._scope, self._hide, self._has_login = scope, hide, has_login
        self._move: Move | None = None
        self._start_url = self._start_problem = ""
        self._asks_password = self._has_acted = self._has_had_effect = False
        self._page_problems: Counter[str] = Counter()  # of the pages other than the start page
        self._page_routes: dict[str, bool] = {}  # each with whether it asks for a password
        self._calls: dict[str, str] = {}  # by route, with the problem of one that never worked
        self._last_pages: deque[str] = deque(maxlen=_LAST_PAGES)
        self._logouts: Counter[str] = Counter()  # by method and route
        self._start_links: set[str] = set()  # the paths that the start page has linked to
        self._writes = 0
        self._links = Recent[str, int](_MAX_LINKS)  # each with the writes until it last showed

    def note_start(self, signals: Sequence[Signal], scan: Scan) -> None:
        """Note the start page as it is after a login. What came before it does not count."""
        pages = [
            n for n, s in enumerate(signals) if isinstance(s, Response) and s.purpose == "page"
        ]
        self._start_url = url_path(scan.url)
        self._asks_password = scan.has_password_field
        self._note(signals[pages[-1] if pages else 0 :], Scan(), scan, is_stale=False)

    def note_requests(self, signals: Sequence[Signal]) -> None:
        """Note what an outside tool asked for. The pages that it got are not seen."""
        self._note(signals, Scan(), Scan(), is_stale=False)

    def note_link(self, page: str, url: str, status: int) -> None:
        """Note how a link ended that was opened by a bare request."""
        self._move = Move(page, Action(Kind.GOTO, url), url)
        if status:
            self._note_outcome(Response(status, "GET", url, True), str(status) * (status >= 400))

    def note_logout(self, signals: Sequence[Signal]) -> None:
        """Note a step that ended the login. A single one proves nothing, as sessions expire."""
        sent = (s for s in signals if isinstance(s, Response) and s.purpose in ("page", "call"))
        if (first := next(sent, None)) and url_path(first.url) != self._start_url:
            name = self._operation(first)
            self._logouts[name] += 1
            if first.purpose == "page" and self._logouts.total() > 1:
                self._page_problems[_LOGGED_OUT] += 1
            if self._logouts[name] > 1:
                self.outcomes.note(name, _LOGGED_OUT, is_telling=True)

    def note_timeouts(self, requests: Iterable[tuple[str, str, str]]) -> None:
        for method, url, name in requests:
            if self._scope.belongs_to_app(url):
                self._calls.setdefault(self._route(url), NO_RESPONSE)
                self._note_outcome(FailedRequest(method, url, "", "call", name), NO_RESPONSE)

    def note_links(self, screen: Screen) -> None:
        if screen.url == self._hide(self._start_url):
            self._start_links.update(w.link.partition("?")[0] for w in screen.widgets if w.link)
        self._links.update((w.link, self._writes) for w in screen.widgets if w.link)

    def note_step(self, move: Move, signals: Sequence[Signal], before: Scan, scan: Scan) -> None:
        action, self._move = move.action, move
        # The tool may have deleted the record behind an old URL.
        is_old = action.kind is Kind.GOTO and self._links.get(action.target) != self._writes
        if action.target:
            self._has_acted = True
            sent = (s for s in signals if isinstance(s, Response) and s.purpose != "other")
            self._has_had_effect |= scan != before or (action.kind is not Kind.GOTO and any(sent))
        self._note(signals, before, scan, is_stale=is_old or action.kind is Kind.BACK)

    def why_unexplored(self) -> str:
        """Return the reason why the trial cannot have tested the app, or "" if there is none."""
        code = next((f" {url} gives {problem}." for url, problem in self.missing_code.items()), "")
        if self._start_problem:
            return f"its start page gives {self._start_problem}.{code}"
        if (problems := sorted(+self._page_problems)) and "" not in problems:
            return f"every page but the start page gives {' or '.join(problems)}."
        if len(self._calls) > 1 and all(self._calls.values()):
            return f"every call of its pages gives {' or '.join(sorted({*self._calls.values()}))}."
        if sum(problem in _DENIED for problem in self._last_pages) == _LAST_PAGES:
            return f"its last {_LAST_PAGES} pages gave {self._last_pages[-1]}."
        if self._has_acted and not self._has_had_effect:
            return f"no action had any effect.{code}"
        prompts = list(self._page_routes.values())
        has_only_login_pages = len(prompts) <= _LOGIN_PAGES and prompts.count(False) <= 1
        if self._asks_password and has_only_login_pages and not self._has_login:
            return "it never got past the page that asks for a password. Give the app a 'login'."
        return ""

    def artifact(self) -> Artifact:
        links = set(map(Operations().page_operation, self._start_links))
        record = {"format": ROUTES_FORMAT, **self.outcomes.dump(), "start_links": len(links)}
        return Artifact("routes.json", json.dumps(record, indent=1).encode())

    def _note(self, signals: Sequence[Signal], before: Scan, scan: Scan, is_stale: bool) -> None:
        requests = [
            s
            for s in signals
            if isinstance(s, Response | FailedRequest) and self._scope.belongs_to_app(s.url)
            if s.purpose != "other" or (isinstance(s, Response) and s.is_page)
        ]
        is_blank = self._scope.explores(scan.url) and not scan.rows
        if self._start_problem == _BLANK and scan.rows and url_path(scan.url) == self._start_url:
            self._start_problem = ""  # It was only slow to draw.
        if scan.url != before.url and not any(request.purpose == "page" for request in requests):
            # A single-page app has changed its route by itself.
            is_app_page = self._scope.explores(scan.url) and not is_stale
            requests += [Response(200, "GET", scan.url, True, "page")] * is_app_page
        redirects: list[Response] = []
        for request in requests:
            status = request.status if isinstance(request, Response) else 0
            problem = NO_RESPONSE if not status else str(status) if status >= 400 else ""
            is_shown = request.url.partition("#")[0] == scan.url.partition("#")[0]
            if request.purpose == "page" and is_shown and is_blank:
                problem = problem or _BLANK
            self._writes += request.method != "GET"
            if isinstance(request, Response) and 300 <= status < 400 and status != 304:
                redirects.append(request)
                continue
            # A redirected request has the outcome of its last hop.
            hops = [hop for hop in redirects if hop.purpose == request.purpose]
            redirects = [hop for hop in redirects if hop not in hops]
            if not (problem and is_stale and status < 500):
                for hop in (*hops, request):
                    self._note_outcome(hop, problem)
                self._note_purpose(request, self._route(request.url), problem, scan)

    def _note_outcome(self, request: Response | FailedRequest, problem: str) -> None:
        operation = self._operation(request)
        # A request without data is the same every night, so its failure is a regression.
        address = self._hide(request.url)
        has_data = request.method != "GET" or "?" in address or bool(parse(address).ids)
        self.outcomes.note(operation, problem, is_telling=request.purpose == "code" or not has_data)
        if problem and self._move and len(self.failed_at) < _MAX_LINKS:
            self.failed_at.setdefault(operation, self._move)

    def _note_purpose(
        self, request: Response | FailedRequest, route: str, problem: str, scan: Scan
    ) -> None:
        if request.purpose == "code" and problem:
            self.missing_code[route.partition("?")[0]] = problem
        elif request.purpose == "call" and self._calls.get(route) != "":
            self._calls[route] = problem
        elif request.purpose == "page":
            self._last_pages.append(problem)
            if url_path(request.url).partition("#")[0] != self._start_url.partition("#")[0]:
                self._page_problems[problem] += 1
                self._page_routes |= {} if problem else {route: scan.has_password_field}
            elif request.method == "GET" and "#" not in request.url:
                self._start_problem = problem

    def _route(self, url: str) -> str:
        return Operations().page_operation(self._hide(url_path(url).partition("#")[0]))

    def _operation(self, request: Response | FailedRequest) -> str:
        return f"{request.method} {self._route(request.url)} {request.name}".rstrip()
