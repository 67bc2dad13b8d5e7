"""Selects, names and orders the contenders of a report."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from guisweep.results.entries import Entry
from guisweep_dashboards.measures import Question
from guisweep_dashboards.wording import listing, printable
from guisweep_workers.core.errors import InputError, unknown

_BEFORE_A_KEY = re.compile(r" (?=[\w.:]+=)")
# No grid sets these, so a label never hides them.
_VERSION_KEYS = ("revision=", "code=", "benchmark=", "driver=")


@dataclass(frozen=True, slots=True)
class ContenderChoice:
    """The user's `--only`, `--rename` and `--focus`."""

    only: Sequence[str] = ()  # in the order to show them in
    rename: Mapping[str, str] = field(default_factory=dict)
    focus: str | None = None


class Lineup:
    """The entries of the chosen contenders, under their display names.

    The user can name a contender by its display name, its tool with the swept keys, its grid's
    label, or its tool alone. The first of these forms that matches is used.
    """

    def __init__(self, entries: Sequence[Entry], choice: ContenderChoice | None = None) -> None:
        choice = choice or ContenderChoice()
        self.all_entries = entries
        self._tools = {entry.labels.contender: entry.variant.tool for entry in entries}
        self._grids = _sole_grids(entries)
        self._default_names = self._names = _names_from_grids(self._tools, self._grids)
        self._names = self._names | {
            self._one(old, "contender"): _checked(new) for old, new in choice.rename.items()
        }
        chosen = [key for word in choice.only for key in self._matches(word, "contender")]
        self._kept = list(dict.fromkeys(chosen or self._tools))
        names = [self._names[key] for key in self._kept]
        for name in (name for name, times in Counter(names).items() if times > 1):
            raise InputError(f"two contenders would be named '{name}'. Choose different names.")
        self.entries = [
            replace(entry, labels=replace(entry.labels, contender=self._names[key]))
            for entry in entries
            if (key := entry.labels.contender) in self._kept
        ]
        focus = self._name_if_kept(self._one(choice.focus, "contender")) if choice.focus else ""
        self.question = Question(focus=focus, order=tuple(names if chosen else ()))
        self.swept_keys = tuple(dict.fromkeys(k for e in self.entries for k in e.labels.factors))

    def baseline(self, wanted: str | None, stored: str) -> str:
        """Return the baseline's display name. A tool's name means its first contender.

        If the stored baseline was not kept, the first contender replaces it.
        """
        matches = self._matches(wanted or stored, "baseline", by_user=bool(wanted))
        kept = [key for key in matches if key in self._kept]
        return self._name_if_kept((kept or (matches if wanted else self._kept))[0])

    def _matches(self, word: str, what: str, by_user: bool = True) -> list[str]:
        keys = {key: key for key in self._tools}
        spellings = (self._names, self._default_names, keys, self._grids) if by_user else (keys,)
        for names in (*spellings, self._tools):
            if found := [key for key, name in names.items() if name == word]:
                return found
        raise unknown(what, word, {*self._names.values(), *self._tools.values()})

    def _one(self, word: str, what: str) -> str:
        first, *others = found = self._matches(word, what)
        if others:
            names = listing(f"'{self._names[key]}'" for key in found)
            raise InputError(f"'{word}' matches several contenders: {names}. Name one.")
        return first

    def _name_if_kept(self, key: str) -> str:
        if key not in self._kept:
            raise InputError(f"'{self._names[key]}' is not among the contenders that you chose.")
        return self._names[key]


def _checked(name: str) -> str:
    if not name.strip():
        raise InputError("a contender's new name is empty.")
    return printable(name)


def _sole_grids(entries: Sequence[Entry]) -> dict[str, str]:
    """For each contender whose trials are all of one labelled grid, that label."""
    labels = defaultdict(set)
    for entry in entries:
        labels[entry.labels.contender].add(entry.variant.label)
    return {
        key: label for key, grids in labels.items() for label in grids if label and len(grids) == 1
    }


def _names_from_grids(tools: Mapping[str, str], grids: Mapping[str, str]) -> dict[str, str]:
    """Replace the keys that a tool's contenders in one grid share with that grid's label."""
    members = defaultdict(list)
    for key, label in grids.items():
        members[tools[key], label].append(key)
    names = {key: key for key in tools}
    for (tool, label), keys in members.items():
        settings = {key: _BEFORE_A_KEY.split(key)[1:] for key in keys}
        shared = set.intersection(*map(set, settings.values()))
        if hidden := {setting for setting in shared if not setting.startswith(_VERSION_KEYS)}:
            for key in keys:
                shown = (setting for setting in settings[key] if setting not in hidden)
                names[key] = " ".join([f"{tool} ({printable(label)})", *shown])
    return names
