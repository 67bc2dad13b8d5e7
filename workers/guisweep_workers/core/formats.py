"""Reads the format of a value out of a placeholder, an instruction or an error message."""

import re
from datetime import datetime

from guisweep_workers.core.normalizing import MARK, has_typed_input
from guisweep_workers.core.secrets import REFERENCE
from guisweep_workers.core.words import word_meanings

_MAX_TEXT, _MAX_LENGTH = 300, 200
# The letters for a year, a month and a day in the languages of `meanings.toml`.
_YEAR, _MONTH, _DAY = "y{4}|j{4}|a{4}|г{4}|r{4}|yy|aa|гг|rr", "m{1,3}|мм", "dd?|tt|jj|gg|дд"
_GAP = r"[./ -] ?"
_DATE = re.compile(
    rf"(?<!\w)(?:(?:{_YEAR}|{_MONTH}|{_DAY})(?:{_GAP}|(?!\w))){{2,3}}|(?<!\w)yyyymmdd(?!\w)", re.I
)
_DATE_PART = re.compile(rf"({_YEAR})|({_MONTH})|({_DAY})", re.I)
_TIME = re.compile(r"(?<!\w)hh?:mm(:ss)?(?!\w)", re.I)
_MASK = re.compile(r"(?<![\w#])[A-Z]*-?\(?[XxNA#_]{2,}(?:\)?[ ./-][XxNA#_9]+)*(?![\w#])")
_QUOTED = re.compile(r"""(?<!\w)["“„«'‘`「] ?([^"“”«»'‘’`「」]{2,100}?) ?["”“»'’`」](?!\w)""")
_CAPITALS = re.compile(r"\b[A-Z]{3,}\b")
# Groups of capitals and digits, as in "+49 30 1234", "(555) 010-0199" and "AB-1234".
_EXAMPLE = re.compile(
    r"(?<![\w@/.-])[+#(]?[A-Z\d]+(?:(?:\)? ?-|\)? |[_/.:,])\(?[A-Z\d]+)*(?![\w@])"
)
_NUMBER = re.compile(r"(?<![\w.])\d{1,9}(?:\.\d+)?(?!\w)")


def text_to_confirm(instruction: str) -> str:
    """Return the text that must be typed before a drastic action, as in `Type "ash" to confirm`."""
    instruction = instruction[:_MAX_TEXT]
    if not {"type", "confirmation"} <= word_meanings(instruction):
        return ""
    found = _QUOTED.findall(instruction) or _CAPITALS.findall(instruction)
    return found[-1] if found and not REFERENCE.search(instruction) else ""


def formatted_moment(text: str, moment: datetime) -> str:
    """Return the moment in a format that the text shows, such as `DD/MM/YYYY hh:mm`, or ""."""

    def part(match: re.Match[str]) -> str:
        year, month = match[1], match[2]
        if year:
            return moment.strftime("%Y" if len(year) == 4 else "%y")
        return moment.strftime(("%b" if len(month) == 3 else "%m") if month else "%d")

    date, time = _DATE.search(text[:_MAX_TEXT]), _TIME.search(text[:_MAX_TEXT])
    # One letter for each part is a format only as in "M/D/YYYY".
    day = _DATE_PART.sub(part, date[0].strip("./ -")) if date and len(date[0].strip()) > 4 else ""
    clock = moment.strftime("%H:%M:%S" if time[1] else "%H:%M") if time else ""
    return f"{day} {clock}".strip()


def spelled_out(text: str, moment: datetime, *, is_error: bool = False) -> str:
    """Return a value in the format that a text describes or shows by example, or "".

    An example that is an e-mail address or a URL is never used, as the app might contact it.
    """
    text = text[:_MAX_TEXT]
    if REFERENCE.search(text):
        return ""
    value = text_to_confirm(text) or formatted_moment(text, moment) or _from_mask(text)
    return value or _from_example(text, is_error) or _from_count(text, is_error)


def _from_mask(text: str) -> str:
    masks = (mask for mask in _MASK.findall(text) if len(re.findall("[XxN#_9]", mask)) >= 3)
    return re.sub(r"([XxN#_])\1+", lambda run: ("1234567890" * 30)[: len(run[0])], next(masks, ""))


def _from_example(text: str, is_error: bool) -> str:
    """Return an example code or number. A bare number in a sentence is a limit, and not one."""
    meanings = word_meanings(text)
    for example in sorted(_EXAMPLE.findall(text), key=len, reverse=True):
        is_range = re.fullmatch(r"\d{1,3} ?- ?\d{1,3}", example)
        is_code = len(example) >= 5 and not _NUMBER.fullmatch(example)
        is_shown = "example" in meanings or (example == text.strip() and not is_error)
        if re.search(r"\d", example) and not is_range and (is_code or is_shown):
            return str(example)
    return ""


def _from_count(text: str, is_error: bool) -> str:
    """Follow a limit, as in "5 digits", "at least 12 characters" or "between 10 and 20"."""
    meanings, numbers = word_meanings(text), _NUMBER.findall(text)
    if not numbers or has_typed_input(text):
        return ""
    length = min(int(float(numbers[0])), _MAX_LENGTH)
    if "digits" in meanings:
        return ("1234567890" * 20)[:length]
    if "characters" in meanings:
        return f"{MARK} ".ljust(length, "x")[:length].replace(" ", "x") if is_error else ""
    if len(numbers) == 2 and is_error:
        return str(round((float(numbers[0]) + float(numbers[1])) / 2))
    if is_error and (step := ("more" in meanings) - ("less" in meanings)):
        return f"{max(float(numbers[0]) + step, 0):.15g}"
    return ""
