"""Keeps secrets out of everything that is stored or shown.

A secret that is written `${oc.env:NAME}` is stored as that reference. A literal secret in a config
is recognised by its key, and a token from the app by its name or by looking random. Those are
stored as `***`.
"""

import json
import os
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ClassVar, Self
from urllib.parse import quote
from weakref import WeakSet

from guisweep_workers.core import credentials
from guisweep_workers.core.errors import InputError
from guisweep_workers.core.secret_index import MIN_HIDDEN_LENGTH, SecretIndex

REFERENCE = re.compile(r"\$\{oc\.env:\s*(\w+)\s*(?:,\s*([^}]*?)\s*)?\}")
MASK = "***"
_MAX_REMEMBERED = 8000  # tokens, names or typed texts; an app may issue new ones on each page
_MIN_CUT_TOKEN = 12  # A shorter prefix of a token may be an ordinary word, such as "session".
_SECRET_KEY = r"(?:password|passwd|secret|token|(?:api|access|private|secret)[_-]?key|_pass|_pwd)"
_SECRET_NAME = re.compile(f"{_SECRET_KEY}$", re.IGNORECASE)
_LOGIN_PARTS = {"cookies", "headers", "value", "fields"}
_URL_USER = re.compile(r"(?<=://)[^/\s]+(?=@)")
_NAMED_VALUE = re.compile(rf"{_SECRET_KEY}=([^&\s'\"]+)", re.IGNORECASE)
Found = Callable[[str], None]


def reveal(text: str) -> str:
    """Replace each reference with its variable's value, or else with its default."""
    return REFERENCE.sub(_value, text)


def reference_for(name: str) -> str:
    """Return the reference that replaces a literal secret: `X-Token` gets `APP_X_TOKEN`."""
    return "${oc.env:APP_" + re.sub(r"\W", "_", name.upper(), flags=re.ASCII) + "}"


def _value(reference: re.Match[str]) -> str:
    name, default = reference.groups()
    if name in os.environ:
        return os.environ[name]
    if default is None:
        raise InputError(f"the environment variable {name} is not set. Export it first.")
    return default.strip("'\"")


class Secrets:
    """Removes secrets from text that comes from an app, such as URLs and error messages."""

    _alive: ClassVar[WeakSet["Secrets"]] = WeakSet()
    _collectors: ClassVar[list["Secrets"]] = []
    _lock = threading.RLock()

    def __init__(self, *configs: object) -> None:
        """Start with the variables that `configs` refer to, and the secrets in the environment."""
        self._index = SecretIndex()
        self._references: dict[str, str] = {}  # by secret
        self._values: dict[str, str] = {}  # by reference
        self._tokens = OrderedDict[str, None]()  # the secrets that have no reference
        # Texts that a tool typed, which never count as tokens.
        self._typed = OrderedDict[str, None]()
        self._names = OrderedDict[str, str]()  # masked locator or URL -> its original
        self._beside_name: dict[tuple[str, str], re.Pattern[str]] = {}  # by variable and value
        self.add_references(repr(configs))
        for name, value in os.environ.items():
            self._add_variable(name, value, MASK)
        with self._lock:
            self._alive.add(self)

    @classmethod
    def redact_all(cls, text: str) -> str:
        """Remove every secret that any `Secrets` of this process knows or can recognise."""
        with cls._lock:
            known = list(cls._alive)
        for secrets in known:
            text = secrets.hide_known(text)
        return mask_text(text)

    @contextmanager
    def collecting(self) -> Iterator[Self]:
        """Within the block, also learn secrets that another `Secrets` of this process learns."""
        with self._lock:
            self._collectors.append(self)
        try:
            yield self
        finally:
            with self._lock:
                self._collectors.remove(self)

    def add_references(self, text: str) -> None:
        for match in REFERENCE.finditer(text):
            self.add(os.environ.get(match[1], ""), f"${{oc.env:{match[1]}}}")

    def add(self, secret: str, reference: str) -> None:
        """Hide `secret` behind `reference` from now on. `MASK` never replaces a real reference."""
        with self._lock:
            for secrets in {self, *self._collectors}:
                secrets._keep(secret, reference)

    def add_literal(self, value: str, name: str) -> None:
        """Hide a cookie or a header whose value is written literally in the app file."""
        if not REFERENCE.search(value):
            self.add(value, reference_for(name))

    def add_environment(self, variables: Mapping[str, str]) -> None:
        """Hide the literal secrets in the `env` of an app or a tool."""
        for name, value in variables.items():
            if not REFERENCE.search(value):
                self._add_variable(name, value, reference_for(name))

    def learn(self, tokens: Iterable[str]) -> None:
        """Hide tokens that `credentials` found, unless a tool typed them."""
        for token in tokens:
            if token not in self._typed and not credentials.is_ordinary(token):
                self.add(token, MASK)

    def note_typed(self, text: str) -> None:
        """Never treat a typed text as a token, since a script must be able to type it again."""
        with self._lock:
            for secrets in {self, *self._collectors}:
                _remember(secrets._typed, text, None)

    def hide(self, text: str) -> str:
        """Learn the tokens that `text` names, as in `?csrf_token=...`, then hide all secrets."""
        self.learn(token for _, token in credentials.in_text(text))
        return self.hide_known(text)

    def hide_known(self, text: str) -> str:
        for (_, word), pattern in tuple(self._beside_name.items()):
            text = pattern.sub(rf"\1{MASK}", text) if word in text else text
        if not (found := self._index.find(text)):
            return text
        written = [match.span() for match in REFERENCE.finditer(text)]
        pieces, position = [], 0
        for start, end, secret in sorted(found, key=lambda match: (match[0], -match[1])):
            if end > position and not any(a <= start and end <= b for a, b in written):
                pieces += [text[position:start], self._references.get(secret, MASK)]
                position = end
        return "".join([*pieces, text[position:]])

    def shown_in(self, text: str) -> set[str]:
        """Return each secret in `text`, with the escaping that it has there."""
        self.learn(token for _, token in credentials.in_text(text))
        return {text[start:end] for start, end, _ in self._index.find(text)}

    def hide_truncated(self, text: str) -> str:
        """Hide the secrets in a text whose end was cut off, perhaps in the middle of one."""
        text = self.hide(text)
        for start, secret in self._index.cut_off(text):
            if secret in self._references or len(text) - start >= _MIN_CUT_TOKEN:
                return text[:start] + MASK
        return text

    def hide_name(self, name: str) -> str:
        """Hide the secrets in a locator or a URL, so that `restore_name` can undo it."""
        if (hidden := self.hide(name)) != name:
            _remember(self._names, hidden, name)
        return hidden

    def restore_name(self, name: str) -> str:
        """Put the secrets back into a locator or a URL, with the escaping that it needs.

        A token gets the value that it last had in this name. `MASK` stays if there was none.
        """

        def escaped(match: re.Match[str]) -> str:
            if (value := self._values.get(match[0])) is None:
                return match[0]
            is_address = name.startswith(("/", "http:", "https:"))
            return quote(value) if is_address else json.dumps(value, ensure_ascii=False)[1:-1]

        return self._names.get(name) or REFERENCE.sub(escaped, name)

    def restore(self, text: str) -> str:
        """Undo `hide` in a text that is to be typed.

        Unlike `reveal`, this reads no environment variable, since the app may have chosen the text.
        """
        self.note_typed(text)
        return REFERENCE.sub(lambda match: self._values.get(match[0], match[0]), text)

    def _add_variable(self, name: str, value: str, reference: str) -> None:
        for secret in credentials.in_variable(name, value):
            if not credentials.is_ordinary(secret):
                self.add(secret, reference if secret == value else MASK)
            elif len(secret) >= MIN_HIDDEN_LENGTH:
                # A password such as "postgres" is masked only beside its name, or in a URL.
                place = rf"({re.escape(name)}\W{{1,8}}|://[^/\s:@]*:){re.escape(secret)}(?!\w)"
                self._beside_name[name, secret] = re.compile(place)

    def _keep(self, secret: str, reference: str) -> None:
        if secret and reference != MASK:
            self._values[reference] = secret
        if len(secret.strip()) < MIN_HIDDEN_LENGTH:
            return
        if secret not in self._references and secret not in self._tokens:
            self._index.add(secret)
        if reference != MASK:
            self._references[secret] = reference
            self._tokens.pop(secret, None)
        elif secret not in self._references and (oldest := _remember(self._tokens, secret, None)):
            self._index.remove(oldest)


def _remember(recent: OrderedDict[str, Any], key: str, value: object) -> str:
    """Store an entry as the newest. Return the key that was evicted to make room, or ""."""
    recent[key] = value
    recent.move_to_end(key)
    return recent.popitem(last=False)[0] if len(recent) > _MAX_REMEMBERED else ""


def mask(value: Any, key: str = "", found: Found = lambda _: None) -> Any:
    """Mask the secrets in the config value at the dotted path `key`, and pass each to `found`."""
    if isinstance(value, Mapping):
        return {name: mask(item, f"{key}.{name}", found) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [mask(item, key, found) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if _holds_secret(key, str(value)):
        return _mask_secret(str(value), found)
    return mask_text(value, found) if isinstance(value, str) else value


def mask_text(text: str, found: Found = lambda _: None) -> str:
    """Mask `user:password@` and `password=...` in URLs and commands."""

    def user(match: re.Match[str]) -> str:
        if not REFERENCE.search(match[0]):
            found(match[0].partition(":")[2])
        return _mask_secret(match[0], found)

    def named(match: re.Match[str]) -> str:
        return match[0].removesuffix(match[1]) + _mask_secret(match[1], found)

    return _NAMED_VALUE.sub(named, _URL_USER.sub(user, text))


def referenced_secrets(*configs: object) -> Secrets:
    """Return a `Secrets` that hides both the referenced and the literal secrets of `configs`."""
    secrets = Secrets(*configs)
    mask(configs, found=lambda secret: secrets.add(secret, MASK))
    return secrets


def _holds_secret(key: str, value: str) -> bool:
    parts = [part.strip() for part in key.lower().split(".")]
    if parts[-2:-1] == ["env"] and credentials.is_secret_variable(parts[-1], value):
        return True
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
