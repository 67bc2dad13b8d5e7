"""Keeps secrets out of all that is stored or shown.

A secret is written `${oc.env:NAME}`, and stored only as that reference. One that a config spells
out is recognised by its place, and stored as `***`.
"""

import json
import os
import re
import threading
from collections.abc import Callable, Mapping
from typing import Any, ClassVar
from urllib.parse import quote
from weakref import WeakSet

from guisweep_workers.core.errors import InputError
from guisweep_workers.core.spellings import spellings_pattern

REFERENCE = re.compile(r"\$\{oc\.env:\s*(\w+)\s*(?:,\s*([^}]*?)\s*)?\}")
# Shorter values would match ordinary words and numbers all over an app's text.
MIN_HIDDEN_LENGTH = 4
MASK = "***"
_MAX_NAMES = 20_000
_SECRET_NAME = re.compile(r"(password|passwd|secret|token|api[_-]?key)$", re.IGNORECASE)
_LOGIN_PARTS = {"cookies", "headers", "value", "fields"}
_URL_USER = re.compile(r"(?<=://)[^/\s]+(?=@)")
_NAMED_VALUE = re.compile(r"(?i)(?:password|passwd|secret|token|api[_-]?key)=([^&\s'\"]+)")
Found = Callable[[str], None]


def reveal(text: str) -> str:
    """Replaces each reference with its variable's value, or else with its default."""
    return REFERENCE.sub(_value, text)


def reference_for(name: str) -> str:
    """The reference that stands in for a spelled-out secret: `X-Token` is `APP_X_TOKEN`."""
    return "${oc.env:APP_" + re.sub(r"\W", "_", name.upper(), flags=re.ASCII) + "}"


def _value(reference: re.Match[str]) -> str:
    name, default = reference.groups()
    if name in os.environ:
        return os.environ[name]
    if default is None:
        raise InputError(f"the environment variable {name} is not set. Export it first.")
    return default.strip("'\"")


class Secrets:
    """Takes secrets out of text that comes back from an app, such as addresses and messages."""

    _alive: ClassVar[WeakSet["Secrets"]] = WeakSet()
    _alive_lock = threading.Lock()

    def __init__(self, *configs: object) -> None:
        """Knows every variable that `configs` refer to."""
        self._references: dict[str, str] = {}  # by secret, the longest first
        self._names: dict[str, str] = {}  # locators and addresses as the app gave them
        self._values: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None
        self.add_references(repr(configs))
        with self._alive_lock:
            self._alive.add(self)

    @classmethod
    def redact_all(cls, text: str) -> str:
        """Take out of `text` every secret that any part of this process knows or can recognise."""
        with cls._alive_lock:
            known = list(cls._alive)
        for secrets in known:
            text = secrets.hide(text)
        return mask_text(text)

    def add_references(self, text: str) -> None:
        for match in REFERENCE.finditer(text):
            self.add(os.environ.get(match[1], ""), f"${{oc.env:{match[1]}}}")

    def add(self, secret: str, reference: str) -> None:
        if secret:
            self._values[reference] = secret
        if len(secret.strip()) < MIN_HIDDEN_LENGTH or self._references.get(secret) == reference:
            return
        known = self._references | {secret: reference}
        self._references = {own: known[own] for own in sorted(known, key=len, reverse=True)}
        groups = (f"(?P<s{n}>{spellings_pattern(own)})" for n, own in enumerate(self._references))
        self._pattern = re.compile("|".join([REFERENCE.pattern, *groups]))

    def add_literal(self, value: str, name: str) -> None:
        """Hide a cookie or a header that the app file spells out, like any other secret."""
        if not REFERENCE.search(value):
            self.add(value, reference_for(name))

    def hide(self, text: str) -> str:
        if self._pattern is None:
            return text
        references = list(self._references.values())
        return self._pattern.sub(
            lambda match: references[int(match.lastgroup[1:])] if match.lastgroup else match[0],
            text,
        )

    def hide_cut(self, text: str) -> str:
        """Hide the secrets in a text whose end was cut off, perhaps in the middle of one."""
        text = self.hide(text)
        for secret in self._references:
            for length in range(min(len(secret), len(text)), MIN_HIDDEN_LENGTH - 1, -1):
                if text.endswith(secret[:length]):
                    return text[:-length] + MASK
        return text

    def hide_name(self, name: str) -> str:
        """Hide the secrets in a locator or an address, so that `restore_name` can undo it."""
        if (hidden := self.hide(name)) != name and len(self._names) < _MAX_NAMES:
            self._names[hidden] = name
        return hidden

    def restore_name(self, name: str) -> str:
        """Put the secrets back into a locator or an address, escaped as it needs them."""

        def escaped(match: re.Match[str]) -> str:
            if (value := self._values.get(match[0])) is None:
                return match[0]
            is_address = name.startswith(("/", "http:", "https:"))
            return quote(value) if is_address else json.dumps(value, ensure_ascii=False)[1:-1]

        return self._names.get(name) or REFERENCE.sub(escaped, name)

    def restore(self, text: str) -> str:
        """Undoes `hide`. Unlike `reveal`, it reads no variable that an app's text might name."""
        return REFERENCE.sub(lambda match: self._values.get(match[0], match[0]), text)


def mask(value: Any, key: str = "", found: Found = lambda _: None) -> Any:
    """`value` as it may be stored. `key` is its dotted place; `found` is told each secret."""
    if isinstance(value, Mapping):
        return {name: mask(item, f"{key}.{name}", found) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask(item, key, found) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if _holds_secret(key):
        return _mask_secret(str(value), found)
    return mask_text(value, found) if isinstance(value, str) else value


def mask_text(text: str, found: Found = lambda _: None) -> str:
    """Masks `user:password@` and `password=...` in addresses and commands."""

    def user(match: re.Match[str]) -> str:
        if not REFERENCE.search(match[0]):
            found(match[0].partition(":")[2])
        return _mask_secret(match[0], found)

    def named(match: re.Match[str]) -> str:
        return match[0].removesuffix(match[1]) + _mask_secret(match[1], found)

    return _NAMED_VALUE.sub(named, _URL_USER.sub(user, text))


def secrets_of(*configs: object) -> Secrets:
    """Hides what `configs` refer to, and also what they spell out."""
    secrets = Secrets(*configs)
    mask(configs, found=lambda secret: secrets.add(secret, MASK))
    return secrets


def _holds_secret(key: str) -> bool:
    parts = [part.strip() for part in key.lower().split(".")]
    start = next((n for n, part in enumerate(parts) if part in ("login", "roles")), len(parts))
    return not _LOGIN_PARTS.isdisjoint(parts[start:]) or bool(_SECRET_NAME.search(parts[-1]))


def _mask_secret(text: str, found: Found) -> str:
    if not REFERENCE.search(text):
        found(text)
        return MASK if text else text

    def without_default(reference: re.Match[str]) -> str:
        name, default = reference.groups()
        found((default or "").strip("'\""))
        return f"${{oc.env:{name},{MASK}}}" if default else reference[0]

    return REFERENCE.sub(without_default, text)
