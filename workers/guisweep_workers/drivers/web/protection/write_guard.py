"""Keeps a tool from destroying data, or its account, in an app that cannot be reset.

No word list can tell what a button does in every language. So a write is held back unless the
page gives evidence that it only adds something, or only changes what the tool has added.
"""

import json
import logging
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote_plus, urlsplit

from guisweep_workers.apps.spec import AppSpec
from guisweep_workers.core.events import UNREACHED_FORMAT, Artifact
from guisweep_workers.core.formats import text_to_confirm
from guisweep_workers.core.model import NOT_ON_A_WIDGET, Action, Field, Kind, Screen, Widget
from guisweep_workers.core.normalizing import has_typed_input
from guisweep_workers.core.operations import Operations, Pair, is_graphql_query, parse
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.secrets import MASK
from guisweep_workers.core.words import word_meanings
from guisweep_workers.drivers.web.acting.session import Session
from guisweep_workers.drivers.web.browsers.traffic import Traffic
from guisweep_workers.drivers.web.protection.account import without_account_controls
from guisweep_workers.drivers.web.url_scope import UrlScope, url_path

log = logging.getLogger(__name__)

_READS = ("GET", "HEAD", "OPTIONS")
_TEXTS = ("text", "textarea", "email", "url", "tel", "search")
_NOT_TYPED = ("checkbox", "radio", "select", "range", "color")
_ID_IN_BODY = re.compile(r"""(?i)(?:id|pk)s?(?:"\s*:\s*\[?"?|[^=&]{0,6}=)[\w-]*\d""")
_NAMED_ID = re.compile(r"""(?i)(\w*(?:id|pk|user|login|account)s?)(?:"\s*:\s*\[?"?|=)([\w.@-]*)""")
_MAX_RECORDS, _MAX_PASSED = 50_000, 2000
_MAX_NAMED = 5


@dataclass(frozen=True, slots=True)
class _ControlContext:
    """What is known of the control that a step acts on."""

    is_tool_record: bool = False  # it is in a row that the tool created
    page_id: str = ""  # of the page's record, if the tool created that
    is_record: bool = False  # it is in a row, or on a page about one record
    is_account: bool = False  # that row or page names the logged-in user
    is_link: bool = False
    deletes: bool = False  # its text, locator or URL has a word for "delete"
    fields: tuple[Field, ...] = ()  # of its form


class WriteGuard:
    """Checks each action, and each request that it sends."""

    def __init__(
        self, spec: AppSpec, scope: UrlScope, hide: Callable[[str], str], has_login: bool
    ) -> None:
        wanted = not spec.can_be_reset if spec.exclude.account is None else spec.exclude.account
        self._keeps_data, self._keeps_account = spec.keeps_data, has_login and wanted
        # No `start` resets a backend on another machine, as that of a front end's dev server.
        remote = (url for url in scope.backends if not (spec.disposable or _is_loopback(url)))
        self._scope, self._remote, self._hide = scope, UrlScope("", backends=tuple(remote)), hide
        # By operation or by the control that was not pressed: the page and the control's label.
        self._held_back: dict[str, tuple[str, str]] = {}
        self._control = ""  # the label of the control that the last action was on
        self._has_held_step = False
        self._is_active = False  # during a tool's action, and not during the login
        self.user_names: Collection[str] = ()
        self._has_data = has_login  # Until the app shows data, there is nothing to lose.
        self._records: dict[Pair, bool] = {}  # each with whether the tool created it
        self._context: _ControlContext | None = None  # None if no control was touched
        self._screen = self._earlier = Screen("", ())  # unfiltered: now, and before the action
        self._traffic, self._arrivals, self._documents = Traffic(), 0, 0
        self._passed = Recent[tuple[str, ...], None](_MAX_PASSED)  # writes, by `_write_key`

    @property
    def is_needed(self) -> bool:
        return self._keeps_data or self._keeps_account or bool(self._remote.backends)

    def learn_from(self, other: "WriteGuard") -> None:
        self._records |= other._records
        self._has_data |= other._has_data

    def tags(self) -> dict[str, str]:
        if not self._held_back:
            return {}
        names = ", ".join(sorted(self._held_back)[:_MAX_NAMED])
        what, key = self._protected()
        warning = f"Some writes were not tried, since they might destroy {what}: {names}."
        return {"warning/held_back": f"{warning} If that does not matter, set {key}."}

    def artifacts(self) -> list[Artifact]:
        """Return the list of what was held back, for the report."""
        what, key = self._protected()
        record = {"format": UNREACHED_FORMAT, "protects": what, "key": key}
        content = json.dumps(record | {"writes": dict(self._held_back)})
        return [Artifact("held_back.json", content.encode())] if self._held_back else []

    def _protected(self) -> tuple[str, str]:
        """Return what the guard protects, and the key that turns it off."""
        if self._keeps_data or self._remote.backends:
            return "data", "app.disposable=true"
        return "the login's account", "app.exclude.account=false"

    def offered(self, screen: Screen) -> Screen:
        """Return the screen without what a tool must not touch, or open by its URL."""
        self._screen = screen
        if self._keeps_account:
            screen = without_account_controls(screen, self.user_names)
        self._note_records(screen)
        if not self._keeps_data:
            return screen
        widgets = (
            replace(w, link="", href="") if self._is_risky_link(w, screen) else w
            for w in screen.widgets
        )
        return replace(screen, widgets=tuple(widgets))

    def perform(self, session: Session, locator: str, action: Action) -> bool:
        """Perform an action on the widget that the screen names `locator`.

        A step that was held back returns False, so that it appears in no script.
        """
        traffic = self._traffic = session.page.profile.traffic
        self._arrivals, self._documents = traffic.arrivals, traffic.documents
        self._has_held_step = False
        if (permitted := self._permitted(action, locator, session)) is None:
            return False
        self._is_active = True
        try:
            performed = session.perform(permitted)
        finally:
            self._is_active = False
        if permitted != action and session.page.profile.dialogs.asked:
            self._hold_back(locator)
        return performed and not self._has_held_step

    def _permitted(self, action: Action, locator: str, session: Session) -> Action | None:
        screen, widget = self._screen, self._screen.find(locator)
        self._control = (widget.text if widget else "") or locator
        if widget is None:
            is_key = action.kind is Kind.KEY or action.kind not in NOT_ON_A_WIDGET
            context = _ControlContext(is_record=_is_about_record(screen.url))
            self._context = context if is_key else None
            return action
        row = session.query("rowTexts", action.target)
        context = self._context = self._control_context(widget, screen, row)
        self._earlier = screen
        if context.is_tool_record or not (self._keeps_data and self._has_data):
            return action
        if action.kind is not Kind.HOVER and self._is_risky_link(widget, screen):
            self._hold_back(widget.text or widget.locator)
            return None
        # A link that asks for confirmation may delete by GET.
        return replace(action, dismiss=True) if widget.link or widget.href else action

    def holds_back(self, method: str, url: str, body: str) -> bool:
        """Say whether a request must not be sent. The browser's thread calls this."""
        context = self._context
        # An app may delay a DELETE to offer Undo, and no login needs that method.
        is_active = self._is_active or method == "DELETE"
        if method in _READS or not (is_active and self._scope.belongs_to_app(url)):
            return False
        if is_graphql_query(body) or (method == "POST" and self._is_opening_a_page()):
            return False
        context, is_remote = context or _ControlContext(), self._remote.belongs_to_app(url)
        is_unsafe = not self._is_tool_record(context, url, body) and (
            (self._keeps_account and self._risks_account(context, url, body))
            or ((self._keeps_data or is_remote) and self._risks_data(context, method, url))
        )
        if is_unsafe:
            self._hold_back(Operations().request_operation(method, self._hide(url_path(url))))
        else:
            self._passed[_write_key(method, url, body)] = None
        return is_unsafe

    def permits_bare_request(self, method: str, url: str, shown: str, body: str) -> bool:
        """Say whether a bare request is safe. `shown` is its URL as a tool sees it.

        No control gives evidence about it, so a write must name the records of one that has passed.
        """
        if method in _READS:
            return MASK not in shown and "delete" not in word_meanings(shown)
        return not self._keeps_data and _write_key(method, url, body) in self._passed

    def _is_opening_a_page(self) -> bool:
        """Say whether the action has opened another page, which may load its data by POST."""
        context, traffic = self._context, self._traffic
        if context is None or traffic.documents != self._documents:
            return True
        return context.is_link and not context.deletes and traffic.arrivals != self._arrivals

    def _is_tool_record(self, context: _ControlContext, url: str, body: str) -> bool:
        """Say whether a request is about a record that the tool created."""
        if (ids := parse(url).ids) and ids[-1] in self._records:
            return self._records[ids[-1]]
        if context.is_tool_record or has_typed_input(urlsplit(url).path):
            return True
        return context.page_id in re.findall(r"[^\W_]+", f"{url_path(url)} {body}")

    def _risks_account(self, context: _ControlContext, url: str, body: str) -> bool:
        """A write that names no record and carries no input can only be about the user."""
        names_record = context.is_record or _is_about_record(url) or _ID_IN_BODY.search(body)
        typed = [field for field in context.fields if field.type not in _NOT_TYPED]
        has_input = any(field.type != "email" for field in typed) and not context.deletes
        return context.is_account or not (names_record or has_input)

    def _risks_data(self, context: _ControlContext, method: str, url: str) -> bool:
        if method == "DELETE" or context.deletes:
            return True
        is_record = context.is_record or _is_about_record(url)
        return self._has_data and not (method == "POST" and _only_adds(context.fields, is_record))

    def _control_context(
        self, widget: Widget, screen: Screen, row: Sequence[str] | None
    ) -> _ControlContext:
        form = [w for w in screen.widgets if w is widget or (w.form and w.form == widget.form)]
        fields = tuple(w.input for w in form if w.input)
        # The cells of a table that only lays out a form are no records.
        row = None if len(fields) > 1 else row
        headings = [w.text for w in screen.widgets if w.tag in ("h1", "h2") and not w.in_menu]
        names = {name.lower() for name in self.user_names}
        is_account = any(text.lower() in names for text in (row or headings))
        words = f"{widget.text[:60]} {widget.locator} {widget.link or widget.href}"
        context = _ControlContext(
            is_tool_record=bool(row and has_typed_input(row[0])),
            page_id="".join(p[1] for p in parse(screen.url).ids[-1:] if self._records.get(p)),
            is_record=bool(row) or _is_about_record(screen.url),
            is_account=is_account,
            is_link=bool(widget.link or widget.href),
            deletes="delete" in word_meanings(words) or any(map(_asks_to_confirm, fields)),
            fields=fields,
        )
        # A dialog or a menu that the last action opened is about that action's record.
        last, earlier = self._context, self._earlier
        is_revealed = screen.url == earlier.url and not (row or earlier.find(widget.locator))
        if last and is_revealed and (last.is_tool_record or last.deletes) and not widget.input:
            return replace(
                last, deletes=last.deletes or context.deletes, is_link=False, fields=fields
            )
        return context

    def _is_risky_link(self, widget: Widget, screen: Screen) -> bool:
        """Say whether a link may delete: it says so, or carries the session's token."""
        if not (address := widget.link or widget.href):
            return False
        ids = parse(address).ids
        if ids and self._records.get(ids[-1]):
            return False
        needs_token = MASK in address and MASK not in screen.url
        return needs_token or "delete" in word_meanings(f"{widget.text[:30]} {address}")

    def _note_records(self, screen: Screen) -> None:
        """Count a record as the tool's if it has the tool's marker word when it first shows."""
        found: dict[Pair, bool] = {}
        for widget in screen.widgets:
            is_row = widget.repeated and not (widget.in_menu or widget.clickable or widget.input)
            self._has_data |= is_row and bool(widget.text) and not has_typed_input(widget.text)
            for pair in parse(widget.link or widget.href).ids[-1:]:
                found[pair] = found.get(pair, False) or has_typed_input(widget.text)
        for pair in parse(screen.url).ids[-1:]:
            headings = (w.text for w in screen.widgets if w.tag in ("h1", "h2") and not w.in_menu)
            found[pair] = has_typed_input(next(headings, "")) and not has_typed_input(screen.url)
        if len(self._records) < _MAX_RECORDS:
            for pair, by_tool in found.items():
                self._records.setdefault(pair, by_tool)
        self._has_data |= not all(found.values())

    def _hold_back(self, name: str) -> None:
        self._has_held_step = True
        if name not in self._held_back:
            log.info("Holding back %s, since it might destroy data.", name)
            self._held_back[name] = self._screen.url, self._control


def _write_key(method: str, url: str, body: str) -> tuple[str, ...]:
    ids = _NAMED_ID.findall(unquote_plus(body))
    return method, url, *sorted(f"{name}={value}" for name, value in ids)


def _is_loopback(origin: str) -> bool:
    host = urlsplit(origin).hostname or ""
    return host.rpartition(".")[2] == "localhost" or host.startswith("127.") or host == "::1"


def _is_about_record(address: str) -> bool:
    return bool(parse(address).ids)


def _asks_to_confirm(field: Field) -> bool:
    """Say whether a field wants a name typed into it, which only a drastic action asks for."""
    return any(map(text_to_confirm, (field.label, *field.hint.split("\n"))))


def _only_adds(fields: Sequence[Field], is_record: bool) -> bool:
    """Say whether a form creates something: it takes text, and replaces or selects nothing."""
    typed = [field for field in fields if field.type not in _NOT_TYPED]
    texts = (field.value for field in typed if field.filled and field.type in _TEXTS)
    replaces = not all(map(has_typed_input, texts))
    boxes = [field.name for field in fields if field.type == "checkbox"]
    selects_rows = len(boxes) > len(set(boxes))
    options = " ".join(option for field in fields for option in field.options[:30])
    # One field beside a record may be the reason for deleting it.
    has_text = len(typed) > is_record
    return has_text and not (replaces or selects_rows or "delete" in word_meanings(options))
