"""Fills in `${budget.seconds}` and the like. Secrets and the shell's `${NAME}` stay as they are."""

import re
from collections.abc import Mapping
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from guisweep.config.overrides import Verbatim
from guisweep.config.trees import map_texts, texts
from guisweep_workers.errors import InputError

_KEY = r"(?:\.+\w+|tool|app|seed|noise|clickability|browser|budget|shrink)(?:\.\w+)*\}"
_OURS = re.compile(rf"\$\{{{_KEY}")
_NOT_OURS = re.compile(rf"\$\{{(?!{_KEY})")
_HIDDEN = "\ue000"  # stands for a "${" that OmegaConf must not see


def has_interpolation(tree: object) -> bool:
    return any(_OURS.search(text) and not isinstance(text, Verbatim) for text in texts(tree))


def interpolate(tree: Mapping[str, Any]) -> dict[str, Any]:
    """A copy of `tree` that holds only plain types."""
    resolved: Any = map_texts(_hide, tree)
    if has_interpolation(tree):
        try:
            resolved = OmegaConf.to_container(OmegaConf.create(resolved), resolve=True)
        except OmegaConfBaseException as error:
            raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}.") from None
    return dict(map_texts(lambda text: text.replace(_HIDDEN, "${"), resolved))


def _hide(text: str) -> str:
    if isinstance(text, Verbatim):
        return "".join(text).replace("${", _HIDDEN)
    return _NOT_OURS.sub(_HIDDEN, text)
