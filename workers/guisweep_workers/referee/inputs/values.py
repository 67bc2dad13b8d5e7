"""Valid, boundary and invalid values for one field."""

import math
import re
import tomllib
from datetime import date, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from random import Random

from guisweep_workers.core.formats import spelled_out
from guisweep_workers.core.model import DATE, EXAMPLE, Field
from guisweep_workers.core.normalizing import MARK
from guisweep_workers.core.samples import sample_for
from guisweep_workers.core.words import plain_words
from guisweep_workers.referee.inputs.patterns import matching, satisfies

MAX_LENGTH = 2000

_WORDS = ("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath")
_ODD_TEXT = (
    "",
    " ",
    "0",
    "-1",
    f"{MARK} " + "x" * 300,
    f'{MARK}\'s "quote" \\',
    f"<b>{MARK}</b> & 100%",
    f"{MARK} (a[*?",
    f"{MARK} é漢字🙂",
)
_ODD_NUMBERS = ("", "0", "-1", "0.5", "2147483648", "99999999999999999999")
_TIMES = {"date": "%Y-%m-%d", "datetime-local": "%Y-%m-%dT10:30", "month": "%Y-%m"}
_TIMES |= {"week": "%G-W%V"}

_EXAMPLE_SHARE = 0.8  # of the uploads to a field for which the page offers an example
_KINDS = tomllib.loads(Path(__file__).with_name("field_names.toml").read_text("utf-8"))
_KIND_WORDS = {name: re.compile(kind["words"]) for name, kind in _KINDS.items()}
_DATE_KINDS = ("birthday", "date_and_time", "date")
_NEVER_BY_EXAMPLE = ("password", "email", "url")  # Their examples may be somebody's real ones.
_LOCAL_DATES = dict.fromkeys(("de", "pl", "ru", "tr"), "%d.%m.%Y") | {"nl": "%d-%m-%Y"}
_LOCAL_DATES |= dict.fromkeys(("fr", "es", "pt", "it"), "%d/%m/%Y")
_END = re.compile(r"\b(end\w*|to|until|out|return|bis|fin|hasta|до)\b|结束|終了|종료")
_WHOLE_DATE = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{1,4}\b.*")


def valid_value(field: Field, rng: Random) -> str:
    if "US" in field.options and "GB" in field.options:
        return "US"  # to match the postal codes and telephone numbers above
    if field.options:
        return rng.choice([option for option in field.options if option] or field.options)
    if field.type in ("checkbox", "radio"):
        return "true" if field.required or field.type == "radio" or rng.random() < 0.5 else "false"
    if field.type == "file":
        is_example = field.has_example and rng.random() < _EXAMPLE_SHARE
        return EXAMPLE if is_example else sample_for(field.accept)
    if field.type in ("number", "range"):
        return _number(field, rng)
    if field.type in _TIMES or field.type == "time":
        return _date_or_time(field, rng)
    return _text(field, rng)


def odd_value(field: Field, rng: Random) -> str:
    """Return a value at or past the limits of what the field accepts."""
    if field.options:
        return rng.choice((field.options[0], field.options[-1]))
    if field.type in ("checkbox", "radio"):
        return "false"
    if field.type == "file":
        return rng.choice(("empty.txt", "sample.txt", "sample.png"))
    if field.type in ("number", "range"):
        edges = [_parse(field.min), _parse(field.max)]
        near = [_format(e + by) for e in edges if e is not None for by in (-1, 0, 1)]
        return rng.choice((*_ODD_NUMBERS, *near))
    if field.type in _TIMES:
        far = (date(1900, 1, 1), date(9999, 12, 1))
        return rng.choice(
            ("", field.min, field.max, *(d.strftime(_TIMES[field.type]) for d in far))
        )
    lengths = [field.min_length - 1, field.min_length, min(field.max_length or 0, MAX_LENGTH)]
    return rng.choice((*_ODD_TEXT, *(MARK.ljust(n, "x")[:n] for n in lengths if n > 0)))


def typical_moment(field: Field) -> datetime:
    """Return a time that suits the field. It is fixed, so that a seed's actions are too."""
    words = plain_words(field.name, field.label, field.hint)
    year = 1990 if _KIND_WORDS["birthday"].search(words) else 2030
    month, day = (7, 20) if _END.search(words) else (6, 15)  # A calendar is only asked for the day.
    return datetime(year, month, day, 10, 30)


def as_typed(text: str, field: Field) -> str:
    """Mark a date for a field that may have a calendar, in case it takes no typed one."""
    return text + DATE * bool(field.has_popup and _WHOLE_DATE.fullmatch(text))


def _text(field: Field, rng: Random) -> str:
    kind, moment = _KINDS.get(name := _kind_name(field), {}), typical_moment(field)
    values = kind.get("by_language", {}).get(field.language) or kind.get("values")
    value = (rng.choice(values) if values else "{mark} {word}").format(
        word=rng.choice(_WORDS),
        n=rng.randint(1, 99),
        mark=MARK,
        Mark=MARK.title(),
        date=moment.strftime(_LOCAL_DATES.get(field.language, "%Y-%m-%d")),
    )
    if name not in _NEVER_BY_EXAMPLE:
        value = _shown_format(field) or value
    value = _fitted(value, field)
    if field.pattern and not satisfies(value, field.pattern):
        value = matching(field, rng) or value
    return as_typed(value, field)


@lru_cache(maxsize=1024)
def _kind_name(field: Field) -> str:
    """Return the table of `field_names.toml` that fits the field, or ""."""
    for parts in ([field.type], [field.type, field.name], [field.label]):
        clue = plain_words(*parts)
        if name := next((name for name, words in _KIND_WORDS.items() if words.search(clue)), ""):
            return name
    # A hint such as "Search by name or date" mentions much that the field is not.
    clue = " ".join(
        line for line in map(plain_words, field.hint.split("\n")) if line.count(" ") < 3
    )
    return next((name for name in _DATE_KINDS if _KIND_WORDS[name].search(clue)), "")


@lru_cache(maxsize=1024)
def _shown_format(field: Field) -> str:
    values = (
        spelled_out(text, typical_moment(field)) for text in (*field.hint.split("\n"), field.label)
    )
    return next(filter(None, values), "")


def _fitted(value: str, field: Field) -> str:
    if "@" in value and field.max_length and len(value) > field.max_length:
        value = f"{MARK}@example.com"[-field.max_length :]
    filler = "1" if value.isdigit() else "x"
    return value.ljust(min(field.min_length, MAX_LENGTH), filler)[: field.max_length]


def _number(field: Field, rng: Random) -> str:
    low, high = _parse(field.min), _parse(field.max)
    step = abs(_parse(field.step) or 1)
    if low is None:
        low = step if high is None or high >= step else (high // step - 9) * step
    steps = 9 if high is None else int(min(max((high - low) / step, 0), 1000) + 1e-9)
    return _format(low + step * rng.randint(0, steps if field.type == "range" else min(steps, 9)))


def _date_or_time(field: Field, rng: Random) -> str:
    day = typical_moment(field) + timedelta(days=rng.randrange(28) - 14)
    value = day.strftime(_TIMES.get(field.type, "10:30"))
    # ISO dates and times sort as text.
    return min(max(value, field.min), field.max or max(value, field.min))


def _parse(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _format(number: float) -> str:
    return f"{number:.15g}"
