"""Chooses the contenders of a report, and gives them their names and their order."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from guisweep.results.entries import Entry
from guisweep_dashboards.question import Question
from guisweep_dashboards.wording import listing, printable
from guisweep_workers.core.errors import InputError, unknown

_BEFORE_A_KEY = re.compile(r" (?=[\w.:]+=)")
_VERSION_KEYS = ("revision=", "code=")  # which no grid sets, so that no label stands for them


@dataclass(frozen=True, slots=True)
class ContenderChoice:
    """The user's words for which contenders to keep, what to call them, and which one to test."""

    only: Sequence[str] = ()  # in the order to show them in
    rename: Mapping[str, str] = field(default_factory=dict)
    focus: str | None = None


class Lineup:
    """The chosen contenders' entries, under the names that every table and figure then has.

    A contender answers to its name in the report, its tool with its swept keys, its grid's label
    and its tool. The first of these that matches anything decides.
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
            raise InputError(f"two contenders would be named '{name}'. Give each its own name.")
        self.entries = [
            replace(entry, labels=replace(entry.labels, contender=self._names[key]))
            for entry in entries
            if (key := entry.labels.contender) in self._kept
        ]
        focus = self._name_if_kept(self._one(choice.focus, "contender")) if choice.focus else ""
        self.question = Question(focus=focus, order=tuple(names if chosen else ()))
        self.swept_keys = tuple(dict.fromkeys(k for e in self.entries for k in e.labels.factors))

    def baseline(self, wanted: str | None, stored: str) -> str:
        """Return the baseline's name. A tool stands for the first of its contenders.

        If the sweep's own baseline was left out, the first contender takes its place.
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
            raise InputError(f"'{word}' stands for several contenders: {names}. Name one.")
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
    return {key: label for key, own in labels.items() for label in own if label and len(own) == 1}


def _names_from_grids(tools: Mapping[str, str], grids: Mapping[str, str]) -> dict[str, str]:
    """Let a grid's label stand for the keys that all of a tool's contenders in that grid share."""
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
