"""Takes out of what is stored the secrets that were written as they are, not as references."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from guisweep_workers.secrets import REFERENCE, Secrets

MASK = "***"
_SECRET_NAME = re.compile(r"(password|passwd|secret|token|api[_-]?key)$", re.IGNORECASE)
_LOGIN_PARTS = {"cookies", "headers", "value", "fields"}
_URL_USER = re.compile(r"(?<=://)[^/\s]+(?=@)")
_NAMED_VALUE = re.compile(r"(?i)(?:password|passwd|secret|token|api[_-]?key)=([^&\s'\"]+)")

Found = Callable[[str], None]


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
    in_login = "login" in parts and not _LOGIN_PARTS.isdisjoint(parts[parts.index("login") :])
    return in_login or bool(_SECRET_NAME.search(parts[-1]))


def _mask_secret(text: str, found: Found) -> str:
    if not REFERENCE.search(text):
        found(text)
        return MASK if text else text

    def without_default(reference: re.Match[str]) -> str:
        name, default = reference.groups()
        found((default or "").strip("'\""))
        return f"${{oc.env:{name},{MASK}}}" if default else reference[0]

    return REFERENCE.sub(without_default, text)
