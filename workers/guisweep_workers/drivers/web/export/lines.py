"""Writes the steps and checks of a test case as lines of code.

Text from the app reaches a line only through `quoted`, which both languages read as a string.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from guisweep_workers.core.model import NOT_ON_A_WIDGET, Action, Kind, has_marker
from guisweep_workers.core.secrets import REFERENCE
from guisweep_workers.drivers.web.export.case import CaseStep, Check

Name = Mapping[str, Any]  # what the driver knows about a widget; see `Names`
# The grammar of js/locate.js.
_PARTS = re.compile(r'(?:"(?:\\.|[^"\\])*"|(?! >>> ).)+(?: >>> |$)', re.DOTALL)
_PART = re.compile(r'(.*?)(?::text\(("(?:\\.|[^"\\])*")\))?(?::nth\((\d+)\))?( >>> )?', re.DOTALL)
_LONG_RUN = re.compile(r"(.)\1{29,}")
_FILLING = (Kind.TYPE, Kind.SELECT, Kind.UPLOAD)
# The helpers that take a widget and the action's value.
_WITH_VALUE = {Kind.DRAW: "draw", Kind.PRESS: "press_on", Kind.PASTE: "paste", Kind.DROP: "drop"}
_NAMED_BY = ("role", "label", "placeholder", "test_id")


class Code(str):
    """An argument that is code already, and must not be quoted."""


def quoted(text: str) -> str:
    is_plainer = '"' in text and text.isprintable() and not re.search(r"['\\]", text)
    return f"'{text}'" if is_plainer else json.dumps(text, ensure_ascii=False)


class SeleniumLines:
    """Writes each step as a call of the `app` fixture. `module` holds the properties in Python."""

    by_name = "app", "by_"  # the object and the prefix of the methods that find a named widget
    repetition = "{} * {}"

    def __init__(self, module: str = "") -> None:
        self._module = module

    def lines(self, steps: Sequence[CaseStep], checks: Sequence[Check] = ()) -> list[str]:
        lines, tabs = list[str](), 1
        for step, following in zip(steps, [*steps[1:], None], strict=False):
            lines += map(self._check, step.checks)
            if step.tabs not in (0, tabs):
                tabs = step.tabs
                lines += self._switch_tab()
            lines += map(self._statement, self._step(step, following))
        return [*lines, *[""] * bool(lines and checks), *map(self._check, checks)]

    def _check(self, check: Check) -> str:
        kind, argument = check
        if kind != "property":
            return self._statement(self._call("app", f"expect_{kind}", *filter(None, [argument])))
        if function := argument.get("python", "").rpartition(":")[2]:
            argument = argument | {"python": Code(f"{self._module}.{function}")}
        return self._statement(self._call("app", "expect", **argument))

    def _step(self, step: CaseStep, following: CaseStep | None) -> Iterator[str]:
        action = step.parsed
        if action.kind is Kind.REQUEST:
            yield self._request(action)
            return
        if action.dismiss:
            yield self._call("app", "dismiss_next_dialog")
        elif action.answer is not None:
            yield self._call("app", "answer_next_prompt", action.answer)
        if action.fields and not step.names:
            yield self._call("app", "expect_shown", action.target)
        may_be_hidden = False  # A choice in an earlier field can show or hide a later one.
        for field, text in action.fields:
            name = step.names.get(field, {})
            if may_be_hidden or not name:
                yield self._call("app", "fill_if_shown", self._locator(field, name), text)
            else:
                yield self._fill(field, text, name, action.kind)
            may_be_hidden |= name.get("control") in ("toggle", "select", "other")
        if action.value is not None and action.kind not in (Kind.DRAG, *_WITH_VALUE):
            name = step.names.get(action.target, {})
            yield self._fill(action.target, action.value, name, action.kind)
        if action.kind not in _FILLING:
            yield self._action(step, following)

    def _request(self, action: Action) -> Code:
        options: dict[str, object] = {}
        for key, pairs in (("fields", action.fields), ("headers", action.headers)):
            listed = ", ".join(f"[{quoted(name)}, {self.value(text)}]" for name, text in pairs)
            options |= {key: Code(f"[{listed}]")} if pairs else {}
        options |= {} if action.value is None else {"body": action.value}
        options |= {"content_type": action.content_type} if action.content_type else {}
        return self._call("app", "request", action.target, **options)

    def _action(self, step: CaseStep, following: CaseStep | None) -> Code:
        def widget(locator: str, step: CaseStep = step) -> Code:
            return self._locator(locator, step.names.get(locator, {}))

        match step.parsed:
            case Action(Kind.BACK | Kind.RESET | Kind.RESTART as kind):
                return self._call("app", "back" if kind is Kind.BACK else "reset")
            case Action(Kind.GOTO, url):
                return self._call("app", "goto", url)
            case Action(Kind.KEY | Kind.ESCAPE, shortcut):
                return self._call("app", "press", shortcut or "Escape")
            case Action(Kind.DRAG, source, str(target)):
                return self._call("app", "drag", widget(source), widget(target))
            case Action(kind, target, value) if kind in _WITH_VALUE:
                return self._call("app", _WITH_VALUE[kind], widget(target), value)
            # A list or a calendar may still be open, and the helper closes it.
            case Action(Kind.SUBMIT, target, _, fields, twice=twice) if twice or any(
                has_marker(text) for _, text in fields
            ):
                return self._call("app", "submit_twice" if twice else "submit", widget(target))
            # A virtual list shows the next step's widget only part of the way down.
            case Action(Kind.SCROLL, area) if following and _is_on_a_widget(following.parsed):
                until = widget(following.parsed.target, following)
                return self._call("app", "scroll", widget(area), until=until)
            case Action(kind, target):
                return self._use(kind, widget(target), step.names.get(target, {}))

    # What Playwright does differently

    def _switch_tab(self) -> list[str]:
        return []

    def _use(self, kind: Kind, widget: Code, name: Name) -> Code:
        return self._call("app", kind.value, widget)

    def _fill(self, locator: str, text: str, name: Name, kind: Kind) -> Code:
        return self._call("app", "fill", self._locator(locator, name), text)

    def _locator(self, locator: str, name: Name) -> Code:
        if name.get("by") not in _NAMED_BY:
            return self._css(locator, name)
        owner, method = self.by_name[0], self.by_name[1] + name["by"]
        exact = {"exact": True} if name.get("exact") else {}
        if name["by"] == "role":
            return self._call(owner, method, name["role"], name=name["name"], **exact)
        return self._call(owner, method, name["name"], **exact)

    def _css(self, locator: str, name: Name) -> Code:
        return Code(quoted(locator))

    def _pieces(self, text: str) -> list[str]:
        """Return the expressions whose sum is the text."""
        if run := _LONG_RUN.search(text):
            repeated = self.repetition.format(quoted(run[1]), len(run[0]))
            return [*self._pieces(text[: run.start()]), repeated, *self._pieces(text[run.end() :])]
        return [quoted(text)] if text else []

    # What TypeScript does differently

    def _call(self, owner: str, method: str, /, *arguments: object, **options: object) -> Code:
        named = (f"{key}={self.value(option)}" for key, option in options.items())
        return Code(f"{owner}.{method}({', '.join([*map(self.value, arguments), *named])})")

    def value(self, value: object) -> str:
        if isinstance(value, Code):
            return value
        return (" + ".join(self._pieces(value)) or '""') if isinstance(value, str) else repr(value)

    def _statement(self, call: str) -> str:
        return call


def _is_on_a_widget(action: Action) -> bool:
    return action.kind not in (*NOT_ON_A_WIDGET, Kind.SCROLL)


class PlaywrightLines(SeleniumLines):
    """Writes a step as Playwright's own call where one exists, in Python."""

    by_name = "page", "get_by_"
    pattern = "re.compile({})"

    def _switch_tab(self) -> list[str]:
        return [f"page = {self._statement(self._call('app', 'newest_tab'))}"]

    def _use(self, kind: Kind, widget: Code, name: Name) -> Code:
        options: dict[str, object] = {"force": True} if name.get("is_hidden") else {}
        if kind is Kind.ENTER:
            return self._call(widget, "press", "Enter")
        is_in_field = kind is Kind.SUBMIT and name.get("control") != ""
        if kind in (Kind.SCROLL, Kind.LONG_CLICK) or is_in_field:
            return super()._use(kind, widget, name)
        if name.get("is_for_screen_readers"):
            return self._call(widget, "dispatch_event", "click")
        options |= {"button": "right"} if kind is Kind.RIGHT_CLICK else {}
        method = {Kind.DOUBLE_CLICK: "dblclick", Kind.HOVER: "hover"}.get(kind, "click")
        return self._call(widget, method, **options)

    def _fill(self, locator: str, text: str, name: Name, kind: Kind) -> Code:
        field = self._locator(locator, name)
        control = "other" if has_marker(text) else name.get("control")
        if control == "select":
            return self._call(field, "select_option", text)
        if control == "toggle":
            return self._call(
                field, "check" if text.lower() in ("true", "yes", "on") else "uncheck"
            )
        if control == "file":
            return self._call(field, "set_input_files", self._call("app", "sample", text))
        is_number = control == "number" and re.fullmatch(r"-?\d*(\.\d+)?", text)
        # Playwright's `fill` presses no key, and the fault may be in a key listener.
        needs_keys = kind is Kind.TYPE and name.get("hears_keys")
        if (control == "text" or is_number) and not needs_keys:
            return self._call(field, "fill", text)
        return super()._fill(locator, text, name, kind)

    def _css(self, locator: str, name: Name) -> Code:
        if name.get("is_alone") or locator == "html":
            return self._call("page", "locator", locator)
        found, frames = Code("page"), name.get("frames") or ()
        for depth, part in enumerate(_PARTS.findall(locator)):
            css, text, nth, is_host = _PART.fullmatch(part).groups()  # type: ignore[union-attr]
            wanted: dict[str, object] = (
                {} if is_host or name.get("is_hidden") else {"visible": True}
            )
            if text:
                words = map(re.escape, REFERENCE.sub("\0", json.loads(text)).split())
                pattern = r"^\s*" + r"\s+".join(words).replace("\0", ".*") + r"\s*$"
                wanted["has_text"] = Code(self.pattern.format(quoted(pattern)))
            found = self._call(found, "locator", css or "*")
            found = self._call(found, "filter", **wanted) if wanted else found
            found = self._call(found, "nth", int(nth) - 1) if nth else self._get(found, "first")
            if is_host and (frames[depth] if depth < len(frames) else re.match("i?frame", css)):
                found = self._get(found, "content_frame")
        return found

    def _get(self, owner: str, attribute: str) -> Code:
        return Code(f"{owner}.{attribute}")

    def _pieces(self, text: str) -> list[str]:
        """Also read each secret from the environment, as Playwright's calls know no references."""
        if not (match := REFERENCE.search(text)):
            return super()._pieces(text)
        arguments = [match[1]] if match[2] is None else [match[1], match[2].strip("'\"")]
        secret = f"env({', '.join(map(quoted, arguments))})"
        return [*self._pieces(text[: match.start()]), secret, *self._pieces(text[match.end() :])]


class TypeScriptLines(PlaywrightLines):
    """Writes the same calls in TypeScript."""

    pattern, repetition = "new RegExp({})", "{}.repeat({})"

    def _call(self, owner: str, method: str, /, *arguments: object, **options: object) -> Code:
        spell = str if method == "expect" else _camel_case  # A property's keys are the app file's.
        named = ", ".join(f"{spell(key)}: {self.value(v)}" for key, v in options.items())
        last = [Code(f"{{ {named} }}")] if options else []
        return super()._call(owner, _camel_case(method), *arguments, *last)

    def value(self, value: object) -> str:
        return str(value).lower() if isinstance(value, bool) else super().value(value)

    def _get(self, owner: str, attribute: str) -> Code:
        return self._call(owner, attribute)

    def _statement(self, call: str) -> str:
        return f"await {call};"


def _camel_case(name: str) -> str:
    return re.sub(r"_(\w)", lambda letter: letter[1].upper(), name)
