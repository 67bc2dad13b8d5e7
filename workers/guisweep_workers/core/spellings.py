"""Finds a secret under the escapes that a page, a log or our own locators give it."""

import base64
import html
import json
import re
from collections.abc import Callable
from functools import cache
from html.entities import codepoint2name
from urllib.parse import quote

_MIN_ENCODED_LENGTH = 8  # A shorter piece of base64 could be any text.
_BACKSLASH = r"(?i:\\|%(?:25)?5c|u005c|x5c|&(?:amp;)?#(?:0?92|x5c);)"
_SPECIAL = {" ": ("+", "\xa0", "&nbsp;"), "'": ("&apos;", "''", "'\"'\"'"), '"': ('""',)}


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1]


# What may happen to text that is escaped already.
_WRAPPERS: tuple[Callable[[str], str], ...] = (
    html.escape,
    _in_json,
    lambda text: _in_json(_in_json(text)),
    lambda text: _in_json(text).replace("&", "\\u0026"),
    lambda text: text.replace("\\", "\\\\"),
    lambda text: quote(text, safe="", errors="replace"),
    lambda text: quote(text, safe="/&;#+\\", errors="replace"),
)


def spellings_pattern(secret: str) -> str:
    """Return a regular expression for the secret, each of whose signs may be escaped its own way.

    Pages trim white space, and squeeze each run of it into one space.
    """
    parts = map(_pattern_of_run, re.findall(r"\s+|\\+|.", secret.strip()))
    return "|".join(["".join(parts), *map(re.escape, _in_base64(secret))])


def lasting_parts(secret: str) -> list[str]:
    """Return pieces of text, one of which is in each spelling of the secret.

    Escapes leave letters and digits alone, so each is the longest run of those.
    """
    runs = (re.findall("[A-Za-z0-9]*", text) for text in (secret, *_in_base64(secret)))
    return [max(found, key=len) for found in runs]


def _pattern_of_run(run: str) -> str:
    if run.isspace():
        return f"{_pattern_of(' ' + run)}+"
    # Each escape doubles a backslash. To list those spellings would make a run of them ambiguous.
    return f"{_BACKSLASH}{{{len(run)},{9 * len(run)}}}" if run[0] == "\\" else _pattern_of(run)


@cache
def _pattern_of(characters: str) -> str:
    if characters.isascii() and characters.isalnum():
        return characters
    once = {spelling for character in characters for spelling in _escapes(character)}
    spellings = once | {wrap(spelling) for spelling in once for wrap in _WRAPPERS}
    longest_first = sorted({s.lower() if s.isascii() else s for s in spellings}, key=len)[::-1]
    return f"(?i:{'|'.join(map(re.escape, longest_first))})"


def _escapes(character: str) -> set[str]:
    """Return a character's spellings in addresses, HTML, JSON, JavaScript, CSS and Python."""
    code, data = ord(character), character.encode(errors="replace")
    name = codepoint2name.get(code)
    return {
        *(character, f"\\{character}", _in_json(character), *_SPECIAL.get(character, ())),
        *("".join(f"{sign}{byte:02x}" for byte in data) for sign in ("%", "\\x")),
        *(f"&#{code};", f"&#{code:03};", f"&#x{code:x};", f"&{name};" if name else character),
        *(f"\\u{code:04x}", f"\\x{code:02x}", f"\\U{code:08x}", f"\\{code:x} "),
    }


def _in_base64(secret: str) -> list[str]:
    """Return what the secret becomes inside base64, at each of the three places it can start."""
    data = secret.encode(errors="replace")
    pieces = (data[start:][: (len(data) - start) // 3 * 3] for start in range(3))
    encoded = (base64.b64encode(piece).decode() for piece in pieces)
    return [text for text in encoded if len(text) >= _MIN_ENCODED_LENGTH]
