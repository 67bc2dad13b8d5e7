"""The one point at which secrets are taken out of all that leaves a trial.

Drivers hide secrets as they read an app, so that tools, scripts and fault ids are free of them.
This catches what they miss: other texts, other files, and values that were learned later.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, is_dataclass, replace
from enum import Enum
from pathlib import PurePosixPath
from typing import Any, TypeVar, cast

import yaml

from guisweep_workers.core.credentials import is_ordinary
from guisweep_workers.core.errors import GuisweepError
from guisweep_workers.core.events import Artifact, Event, Heartbeat, Listener, Phase, Sampled
from guisweep_workers.core.secrets import Secrets
from guisweep_workers.core.trial import Component

Value = TypeVar("Value")


class Redactor(Secrets):
    """Knows every secret of a trial, and takes them out of events and other values.

    It leaves out those that are ordinary words, which are also in code and in the keys of JSON.
    """

    def __init__(self, *components: Component) -> None:
        self._component_names = {component.name for component in components}  # Scripts need them.
        super().__init__(*(component.config for component in components))
        for component in components:
            if isinstance(variables := component.config.get("env"), Mapping):
                self.add_environment({str(name): str(text) for name, text in variables.items()})

    def guard(self, listener: Listener) -> Listener:
        """Return a listener that passes each event on without its secrets."""

        def pass_on(event: Event) -> None:
            has_text = not isinstance(event, Phase | Heartbeat | Sampled)
            listener(self.redacted(event) if has_text else event)

        return pass_on

    def redacted(self, value: Value) -> Value:
        """Return text, an event, or any nest of dataclasses and collections, without secrets."""
        return cast(Value, self._rewritten(value, self.hide))

    def _keep(self, secret: str, reference: str) -> None:
        if not is_ordinary(secret) and secret not in self._component_names:
            super()._keep(secret, reference)

    def _rewritten(self, value: Any, hide: Callable[[str], str]) -> Any:
        if isinstance(value, str):
            return value if isinstance(value, Enum) else hide(value)
        if isinstance(value, int | float | None):
            return value
        if isinstance(value, Artifact):
            return Artifact(self.hide_known(value.path), self._file(value.path, value.data))
        if type(value) in (tuple, list):
            return type(value)([self._rewritten(item, hide) for item in value])
        if isinstance(value, Mapping):
            return {self._rewritten(k, hide): self._rewritten(v, hide) for k, v in value.items()}
        if is_dataclass(value) and not isinstance(value, type):
            parts = ((field.name, getattr(value, field.name)) for field in fields(value))
            return replace(value, **{name: self._rewritten(part, hide) for name, part in parts})
        return value

    def _file(self, path: str, data: bytes) -> bytes:
        suffix = PurePosixPath(path).suffix
        if suffix == ".jpg":
            return data
        text = data.decode(errors="surrogateescape")
        # Only a log is searched for new tokens, since code has names such as `token` too.
        hidden = self.hide(text) if suffix in (".log", ".txt") else self.hide_known(text)
        if hidden == text:
            return data
        # `***` in the place of a number, or at the start of a YAML value, would be no valid file.
        try:
            if suffix == ".json":
                hidden = json.dumps(self._rewritten(json.loads(text), self.hide_known), indent=1)
            elif suffix == ".yaml":
                tree = self._rewritten(yaml.safe_load(text), self.hide_known)
                hidden = yaml.safe_dump(tree, sort_keys=False, allow_unicode=True, width=4096)
        except (ValueError, yaml.YAMLError):
            pass  # A tool's file need not be what its name says.
        return hidden.encode(errors="surrogateescape")


@contextmanager
def redacting(*components: Component) -> Iterator[Redactor]:
    """Collect the secrets of some work on these components, and keep them out of its errors."""
    with Redactor(*components).collecting() as redactor:
        try:
            yield redactor
        except GuisweepError as error:
            error.args = redactor.redacted(error.args)
            raise
