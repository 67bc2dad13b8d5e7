"""Splits labels and URLs into words, and looks up their meanings in `meanings.toml`."""

import re
import tomllib
from functools import lru_cache
from itertools import chain
from pathlib import Path

LOG_OUT = re.compile(
    r"(?<![a-z])(log|sign)[\s_-]?(me )?(out|off)(?![a-z])|abmelden|ausloggen|d[ée]connexion|"
    r"déconnecter|cerrar sesi[óo]n|uitloggen|ログアウト|サインアウト|退出登录|登出|로그아웃|выйти",
    re.IGNORECASE,
)
_FIRST_UNSPACED = "\u3000"  # Chinese, Japanese and Korean put no spaces between words.


def plain_words(*names: str) -> str:
    """Split names into words: `billingZip_code` is `billing zip code`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", " ".join(names))
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def plain_word_set(text: str) -> frozenset[str]:
    """Return a text's words in lower case, without those that have a digit."""
    return frozenset(filter(str.isalpha, re.findall(r"[^\W_]+", text.lower())))


def stems(*texts: str) -> frozenset[str]:
    """Return the words' stems, which are short enough to match their plurals."""
    words = plain_words(*texts).split()
    return frozenset(word.removesuffix("s")[:6] for word in words if len(word) > 2)


@lru_cache(maxsize=8192)
def word_meanings(text: str) -> frozenset[str]:
    """Return the names of the tables in `meanings.toml` that contain one of the text's words."""
    words = plain_words(text.replace("İ", "I"))  # Its lower case is two characters.
    return frozenset(name for name, pattern in _PATTERNS.items() if pattern.search(words))


def words_meaning(meaning: str) -> list[str]:
    """Return the entries of one table of `meanings.toml`, in all languages."""
    return list(chain(*_MEANINGS[meaning].values()))


def _entry_pattern(entry: str) -> str:
    if entry >= _FIRST_UNSPACED:
        return re.escape(entry)
    return r"\b" + re.escape(entry.rstrip("*")) + ("" if entry.endswith("*") else r"\b")


_MEANINGS = tomllib.loads(Path(__file__).with_name("meanings.toml").read_text("utf-8"))
_PATTERNS = {
    name: re.compile("|".join(map(_entry_pattern, words_meaning(name)))) for name in _MEANINGS
}
