"""Masks the tokens in what a tool sees, and puts fresh ones into what it sends."""

from guisweep_workers.core import credentials
from guisweep_workers.core.recent import Recent
from guisweep_workers.core.secrets import MASK, REFERENCE, Secrets

_MAX_TOKENS = 2000


class Tokens:
    """The newest value of each token, such as a form's CSRF token.

    A token may be valid for one request only, and for one URL only. So a value counts as spent once
    it has been sent, until the app has shown that it gives the same value out again.
    """

    def __init__(self, secrets: Secrets) -> None:
        self._secrets = secrets
        self._values = Recent[tuple[str, str], str](_MAX_TOKENS)  # by path and name; "" is any path
        self._spent = Recent[str, None](4 * _MAX_TOKENS)
        self._lasting = Recent[str, None](_MAX_TOKENS)  # values that may be sent again

    def masked(self, path: str, name: str, value: str) -> str:
        """Return a value of a request to `path` as a tool may see it, and remember a token."""
        # A reference in an app's text would let the app read our environment.
        value = REFERENCE.sub("", value)
        is_named = credentials.is_secret_name(name) and not credentials.is_ordinary(value)
        hidden = MASK if is_named else self._secrets.hide(value)
        if MASK not in hidden or MASK in value:
            return hidden
        if value in self._spent:
            self._lasting[value] = None
        self._values[path, name] = self._values["", name] = value
        return MASK

    def masked_header(self, name: str, value: str) -> str:
        """A script sends the same header many times. Its scheme, such as `Bearer`, is no secret."""
        scheme, space, token = value.rpartition(" ")
        if not credentials.is_secret_name(name):
            return self.masked("", name, value)
        self._values["", name] = token
        return f"{scheme}{space}{MASK}"

    def spend_all(self) -> None:
        """Note that another session has begun, in which the earlier tokens are invalid."""
        self._lasting.clear()
        for key in self._values:
            self._spent[self._values[key]] = None

    def is_spent(self, path: str, name: str) -> bool:
        value = self._newest(path, name)
        return value is None or (value in self._spent and value not in self._lasting)

    def spend(self, path: str, name: str) -> str:
        """Return the value to send, or `MASK` if the app has given none."""
        if (value := self._newest(path, name)) is None:
            return MASK
        self._spent[value] = None
        self._secrets.learn([value])  # The server may print it.
        return value

    def _newest(self, path: str, name: str) -> str | None:
        return self._values.get((path, name)) or self._values.get(("", name))
