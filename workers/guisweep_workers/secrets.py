"""Secrets are written `${oc.env:NAME}`, and stored only as that reference."""

import json
import os
import re
from urllib.parse import quote, quote_plus

from guisweep_workers.errors import InputError

REFERENCE = re.compile(r"\$\{oc\.env:\s*(\w+)\s*(?:,\s*([^}]*?)\s*)?\}")
# Shorter values would match ordinary words and numbers all over an app's text.
MIN_HIDDEN_LENGTH = 4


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

    def __init__(self, *configs: object) -> None:
        """Knows every variable that `configs` refer to."""
        self._references: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._pattern: re.Pattern[str] | None = None
        self.add_references(repr(configs))

    def add_references(self, text: str) -> None:
        for match in REFERENCE.finditer(text):
            self.add(os.environ.get(match[1], ""), f"${{oc.env:{match[1]}}}")

    def add(self, secret: str, reference: str) -> None:
        if secret:
            self._values[reference] = secret
        if len(secret) < MIN_HIDDEN_LENGTH:
            return
        spellings = {secret, quote(secret), quote(secret, safe=""), quote_plus(secret)}
        self._references |= dict.fromkeys({*spellings, json.dumps(secret)[1:-1]}, reference)
        longest_first = sorted(self._references, key=len, reverse=True)
        self._pattern = re.compile("|".join([REFERENCE.pattern, *map(re.escape, longest_first)]))

    def add_literal(self, value: str, name: str) -> None:
        """A cookie or a header that the app file spells out is hidden like any other secret."""
        if not REFERENCE.search(value):
            self.add(value, reference_for(name))

    def hide(self, text: str) -> str:
        if self._pattern is None:
            return text
        return self._pattern.sub(lambda match: self._references.get(match[0], match[0]), text)

    def restore(self, text: str) -> str:
        """Undoes `hide`. Unlike `reveal`, it reads no variable that an app's text might name."""
        return REFERENCE.sub(lambda match: self._values.get(match[0], match[0]), text)
