"""Makes a screen from the page script's scan."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from guisweep_workers.core.model import Action, Field, Kind, Markup, Screen, Widget
from guisweep_workers.core.normalizing import action_family, mask_ids
from guisweep_workers.core.secrets import Secrets
from guisweep_workers.core.words import LOG_OUT
from guisweep_workers.drivers.web.reading.growing_text import GrowingText, Line
from guisweep_workers.drivers.web.reading.page_script import Query, Scan
from guisweep_workers.drivers.web.url_scope import UrlScope, url_origin, url_path

_MAX_REMEMBERED = 5000
_MAX_MARKUP_TEXT = 80
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPE = Action(Kind.ESCAPE)
_SCROLL, _PASTE, _DROP = (Action(kind, "html") for kind in (Kind.SCROLL, Kind.PASTE, Kind.DROP))


class ScreenReader:
    """Turns a page's scan into a `Screen`.

    Most widgets are unchanged since the last step, so parsed rows are cached.
    """

    def __init__(self, scope: UrlScope, secrets: Secrets, avoids_logout: bool) -> None:
        self._scope = scope
        self._secrets = secrets
        self._avoids_logout = avoids_logout
        self._widgets: dict[str, Widget | None] = {}
        self._lines: dict[Widget, Line] = {}
        self._growing = GrowingText()
        self._opens_dialog: set[Action] = set()

    def read(self, scan: Scan) -> Screen:
        if len(self._widgets) > _MAX_REMEMBERED:
            self._clear_cache()
        known = self._widgets
        widgets = []
        for row in scan.rows.split("\n") if scan.rows else ():
            if row not in known:
                known[row] = self._parse(row)
            if widget := known[row]:
                widgets.append(widget)
        actions = (_ESCAPE,) * scan.escape + (_SCROLL,) * scan.scroll
        actions += (_PASTE,) * scan.paste + (_DROP,) * scan.drop
        url = self._secrets.hide_name(url_path(scan.url))
        actions += self._shortcuts(scan)
        return Screen(url, self._with_logs_as_data(url, widgets), actions, is_popup=scan.popup)

    def _shortcuts(self, scan: Scan) -> tuple[Action, ...]:
        forbidden = {
            keys for keys, text, url in scan.shortcuts if self._is_off_limits(url, text, "")
        }
        offered = dict.fromkeys(keys for keys, _, _ in scan.shortcuts if keys not in forbidden)
        return tuple(Action(Kind.KEY, " ".join(keys.split())) for keys in offered)

    def _with_logs_as_data(self, url: str, widgets: list[Widget]) -> tuple[Widget, ...]:
        lines = self._lines
        logged = self._growing.logged(mask_ids(url), (lines[w] for w in widgets if w in lines))
        return tuple(
            replace(w, repeated=True, salient=False) if logged and lines.get(w) in logged else w
            for w in widgets
        )

    def _clear_cache(self) -> None:
        self._widgets.clear()
        self._lines.clear()

    def markup(self, widgets: Sequence[Widget], query: Query) -> list[Markup]:
        locators = [self._secrets.restore_name(widget.locator) for widget in widgets]
        elements = query("markup", locators) or [None] * len(widgets)
        return [
            self._markup(element) if element else Markup(widget.tag, text=widget.text)
            for widget, element in zip(widgets, elements, strict=True)
        ]

    def labelled(self, excluded: Sequence[str], query: Query) -> list[tuple[Markup, bool, bool]]:
        return [(self._markup(row[0]), row[1], row[2]) for row in query("labelled", excluded) or []]

    def _markup(self, found: dict[str, Any]) -> Markup:
        def clean(text: str) -> str:
            # Truncate last, or the start of a secret would not be recognised.
            return _LONE_SURROGATE.sub("", self._secrets.hide(text))[:_MAX_MARKUP_TEXT]

        return Markup(
            clean(found["tag"]),
            tuple((clean(name), clean(value)) for name, value in found["attributes"]),
            clean(found["text"]),
            tuple(map(clean, found["children"])),
            tuple(map(clean, found["parents"])),
            clean(found["cursor"]),
        )

    def note_dialog(self, action: Action) -> None:
        """Offer to cancel the confirm or prompt that this action opens, from now on."""
        if (family := action_family(action)) not in self._opens_dialog:
            self._opens_dialog.add(family)
            self._clear_cache()

    def _parse(self, row: str) -> Widget | None:
        locator, tag, text, usable, verbs, field, *rest = json.loads(row)
        form, drops, shape, repeated, salient, address, is_link, is_error, posts, *rest = rest
        is_drop_zone, trail, has_address, in_menu, is_primary, is_foreign = rest
        if verbs and self._is_off_limits(address, text, locator, is_foreign=is_foreign):
            return None
        hide = self._secrets.hide
        # JavaScript counts UTF-16 units, so a truncated text may look shorter here.
        text = (
            self._secrets.hide_truncated(text) if len(text) > _MAX_MARKUP_TEXT // 2 else hide(text)
        )
        locator, text = self._secrets.hide_name(locator), _LONE_SURROGATE.sub("", text)
        if _LONE_SURROGATE.search(locator):
            return None
        actions = [Action(Kind(verb), locator) for verb in verbs or ["click"]]
        actions += [
            replace(a, dismiss=True) for a in actions if action_family(a) in self._opens_dialog
        ]
        if field:
            texts = {key: _LONE_SURROGATE.sub("", hide(field[key])) for key in ("value", "label")}
            texts["hint"] = _LONE_SURROGATE.sub(
                "", self._secrets.hide_truncated(field.get("hint", ""))
            )
            field = Field(**field | texts | {"options": tuple(map(hide, field["options"]))})
        widget = Widget(
            locator,
            tag,
            text,
            usable,
            tuple(actions),
            field,
            form,
            drops,
            shape,
            repeated,
            salient,
            link=self._link(address) if is_link else "",
            complaint=is_error,
            posts=posts,
            is_drop_zone=is_drop_zone,
            href=self._link(address) if has_address and not is_link else "",
            in_menu=in_menu,
            is_primary=is_primary,
        )
        if trail and (salient or not repeated):
            self._lines[widget] = Line(trail, tag, text, salient)
        return widget

    def _link(self, address: str) -> str:
        # A fragment that is no route belongs to a control, such as a tab, or only scrolls.
        is_control = "#" in address and not address.partition("#")[2].startswith(("/", "!"))
        if is_control or not self._scope.explores(address):
            return ""
        return self._secrets.hide_name(url_path(address))

    def _is_off_limits(
        self, address: str, text: str, locator: str, *, is_foreign: bool = False
    ) -> bool:
        """`is_foreign` says that the widget is in a frame of another origin, and may stay there."""
        scope, scheme = self._scope, urlsplit(address).scheme if not url_origin(address) else ""
        stays_in_frame = (
            is_foreign and scope.belongs_to_app(address) and not scope.excludes(address)
        )
        is_allowed = scheme in ("javascript", "about") or scope.explores(address) or stays_in_frame
        if address and not is_allowed:
            return True
        route = url_path(address) if url_origin(address) else ""
        # A longer text only mentions logging out.
        label = text if len(text) < 30 else ""
        name = locator.partition(":text(")[0]
        return self._avoids_logout and LOG_OUT.search(f"{label} {name} {route}") is not None
