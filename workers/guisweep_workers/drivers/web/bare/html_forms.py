"""Reads the forms of an HTML document as a browser would send them."""

from collections.abc import Callable, Container, Iterator
from dataclasses import replace

from lxml.html import HtmlElement

from guisweep_workers.core.model import Field
from guisweep_workers.core.requests import MULTIPART, NO_FILE, Form, FormField

_MAX_BUTTONS, _MAX_FIELDS, _MAX_OPTIONS, _MAX_VALUE = 8, 400, 60, 20_000
_CONTROLS = ("input", "select", "textarea", "button")

# Takes a URL as the page writes it, and the text of its control. Returns "" if it is off limits.
Resolve = Callable[[str, str], str]
Mask = Callable[[str, str, str], str]  # takes a request's path, a name and its value


def read_forms(
    root: HtmlElement, excluded: Container[HtmlElement], resolve: Resolve, mask: Mask
) -> Iterator[Form]:
    """Yield a form for each submit button, and one for a form that has no button."""
    labels = {label.get("for"): label for label in root.iterfind(".//label[@for]")}
    outside = root.xpath("//*[@form]")
    for element in root.iter("form"):
        method = element.get("method", "get").upper()
        if element in excluded or method not in ("GET", "POST"):
            continue
        controls = [c for c in element.iter(*_CONTROLS) if c.get("form") is None]
        controls += [c for c in outside if c.get("form") == element.get("id")]
        controls = [c for c in controls if c.tag in _CONTROLS and c.get("disabled") is None]
        buttons = [c for c in controls if _type(c) == "submit"]
        is_multipart = method == "POST" and element.get("enctype", "").lower() == MULTIPART
        reader = _FieldReader(element.get("novalidate") is None, is_multipart, labels, excluded)
        if (fields := reader.read(controls)) is None:
            continue
        for button in buttons[:_MAX_BUTTONS] or [element.makeelement("button")]:
            label = " ".join((button.text_content() or button.get("value", "")).split())[:60]
            url = resolve(button.get("formaction") or element.get("action", ""), label)
            if button in excluded or not url:
                continue
            pressed = FormField(Field("hidden", button.get("name", "")), (button.get("value", ""),))
            sent, path = [*fields, *[pressed] * bool(button.get("name"))], url.partition("?")[0]
            verb = "POST" if button.get("formmethod", method).upper() == "POST" else "GET"
            yield Form(
                verb,
                url if verb == "POST" else path,
                tuple(_masked(field, path, mask) for field in sent),
                MULTIPART * (is_multipart and verb == "POST"),
                mask("", "", label),
            )


class _FieldReader:
    def __init__(
        self,
        validates: bool,
        is_multipart: bool,
        labels: dict[str, HtmlElement],
        excluded: Container[HtmlElement],
    ) -> None:
        self._validates, self._is_multipart = validates, is_multipart
        self._labels, self._excluded = labels, excluded

    def read(self, controls: list[HtmlElement]) -> list[FormField] | None:
        """Return the fields of a form, or None if it is too large to send many times."""
        fields: dict[object, FormField] = {}
        for control in controls:
            name, kind = control.get("name"), _type(control)
            if not name or kind in ("submit", "button", "reset", "image"):
                continue
            field = self._field(control, name, kind)
            key = (name, kind, field.is_excluded) if kind in ("checkbox", "radio") else control
            fields[key] = _joined(fields[key], field) if key in fields else field
        size = sum(len(value) for field in fields.values() for value in field.values)
        return list(fields.values()) if len(fields) <= _MAX_FIELDS and size <= _MAX_VALUE else None

    def _field(self, control: HtmlElement, name: str, kind: str) -> FormField:
        get, options = control.get, tuple[str, ...]()
        is_excluded, is_multiple = control in self._excluded, get("multiple") is not None
        values: tuple[str, ...] = (get("value", ""),)
        if kind == "textarea":
            values = ((control.text or "").removeprefix("\r").removeprefix("\n"),)
        elif kind == "select":
            options, values = _options(control, is_multiple)
        elif kind in ("checkbox", "radio"):
            options, is_multiple = (get("value", "on"),), kind == "checkbox"
            values = options * (get("checked") is not None)
        elif kind == "file":
            values, is_multiple = (NO_FILE * self._is_multipart,), False
        is_fixed = is_excluded or (get("readonly") is not None and not options)
        if is_fixed or kind == "hidden" or (kind == "select" and not options):
            return FormField(Field("hidden", name), values, is_excluded=is_excluded)
        label = self._labels.get(get("id", ""))
        length = get("maxlength", "")
        field = Field(
            kind,
            name,
            " ".join(label.text_content().split())[:60] if label is not None else "",
            self._validates and get("required") is not None,
            get("min", ""),
            get("max", ""),
            get("step", ""),
            max_length=int(length) if length.isdecimal() and len(length) < 10 else None,
            pattern=get("pattern", ""),
            accept=get("accept", ""),
            options=options,
            filled=any(value not in ("", NO_FILE) for value in values),
            hint=get("placeholder", ""),
        )
        return FormField(field, values, is_multiple)


def _type(control: HtmlElement) -> str:
    defaults = {"input": "text", "button": "submit"}
    tag: str = control.tag
    return str(control.get("type") or defaults[tag]).lower() if tag in defaults else tag


def _options(select: HtmlElement, is_multiple: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the values that a select offers, and those that are chosen."""
    offered, chosen = [], []
    for option in select.iter("option"):
        if option.get("disabled") is None:
            value = option.get("value")
            offered.append(" ".join(option.text_content().split()) if value is None else value)
            chosen += offered[-1:] if option.get("selected") is not None else []
    if len(offered) > _MAX_OPTIONS:
        offered = offered[: _MAX_OPTIONS // 2] + offered[-_MAX_OPTIONS // 2 :]
    return tuple(offered), tuple(chosen if is_multiple else chosen[-1:] or offered[:1])


def _joined(group: FormField, box: FormField) -> FormField:
    options = (*group.field.options, *box.field.options)[:_MAX_OPTIONS]
    field = replace(group.field, options=options, filled=group.field.filled or box.field.filled)
    return replace(group, field=field, values=group.values + box.values)


def _masked(entry: FormField, path: str, mask: Mask) -> FormField:
    field = entry.field
    values = tuple(value and mask(path, field.name, value) for value in entry.values)
    # One search for the whole field, since nearly none has a secret.
    texts = "\n".join((field.name, field.label, field.hint, *field.options))
    if mask("", "", texts) != texts:
        options = tuple(option for option in field.options if mask("", "", option) == option)
        field = replace(field, name=mask("", "", field.name), label="", hint="", options=options)
    is_same = field is entry.field and values == entry.values
    return entry if is_same else replace(entry, field=field, values=values)
