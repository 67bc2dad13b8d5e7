"""The measures that tools are compared on, and the user's choice of what to compare."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum

COVERAGE = "coverage/"
GAIN = "gained/"
AUC = "auc/"  # prefix for the area under a metric's curve


class BugStatus(StrEnum):
    """The most that any trial's replays have shown about the cause of some faults."""

    CONFIRMED = "confirmed"  # a user's actions reproduce it on a fresh app
    REQUEST_ONLY = "request only"  # only a hand-made request does
    FLAKY = "flaky"
    UNCHECKED = "unchecked"


# Each of these metrics counts the causes that a trial met and that have one of these statuses.
BUG_METRICS = {
    "bugs": (BugStatus.CONFIRMED,),
    "request_bugs": (BugStatus.REQUEST_ONLY,),
    "all_bugs": (BugStatus.CONFIRMED, BugStatus.REQUEST_ONLY),
    "flaky_faults": (BugStatus.FLAKY,),
    "unchecked_faults": (BugStatus.UNCHECKED,),
}


@dataclass(frozen=True, slots=True)
class Measure:
    """A metric that tools are compared on."""

    name: str  # as in MLflow
    noun: str  # its name in a sentence
    # 1 if more is better, -1 if less is, 0 if neither. The user can override it.
    direction: int = field(default=1, compare=False)
    decimals: int = 1
    has_curve: bool = True

    @property
    def is_coverage(self) -> bool:
        return self.name.startswith(COVERAGE)

    @property
    def counts_bugs(self) -> bool:
        """Whether it is a count of bugs, and so is compared by the statistics for small counts."""
        return self.name in BUG_METRICS

    @property
    def title(self) -> str:
        return self.noun[0].upper() + self.noun[1:]

    @property
    def label(self) -> str:
        return f"{self.title} (%)" if self.is_coverage else self.title

    def average(self, value: float) -> str:
        return f"{value:,.{self.decimals}f}"

    def exact(self, value: float) -> str:
        """Format one trial's value. Whole counts have no decimals."""
        return f"{value:,.0f}" if value % 1 == 0 and not self.is_coverage else self.average(value)

    def difference(self, value: float) -> str:
        decimals = self.decimals + (0 < abs(value) < 10**-self.decimals)
        return f"{value:+,.{decimals}f}" if value else "0"


_COVERAGE_NOUNS = {
    "lines": "line",
    "php": "PHP",
    "node": "Node.js",
    "go": "Go",
    "instructions": "instruction",
    "methods": "method",
    "activities": "activity",
    "doors": "door",
    "javascript": "JavaScript",
}
BUGS = Measure("bugs", "confirmed bugs")
REQUEST_BUGS = Measure("request_bugs", "request-only bugs", has_curve=False)
ALL_BUGS = Measure("all_bugs", "confirmed and request-only bugs")
_OTHERS = (
    Measure("success", "success rate", decimals=2, has_curve=False),
    Measure("optimal", "share of optimal plans", decimals=2, has_curve=False),
    Measure("plan_length", "plan length", direction=-1, has_curve=False),
    Measure("excess_length", "steps over the shortest plan", -1, decimals=2, has_curve=False),
    Measure("success_strict", "success under strict rules", decimals=2, has_curve=False),
    Measure("llm_calls", "model calls", direction=-1, has_curve=False),
    Measure("states", "states"),
    Measure("faults", "faults"),
    BUGS,
    REQUEST_BUGS,
    ALL_BUGS,
    Measure("planted_faults", "planted faults"),
    Measure("real_bugs", "real bugs"),
    Measure("reward", "reward"),
    Measure("train/mean_episode_reward", "final episode reward", decimals=2, has_curve=False),
    Measure("steps", "steps", direction=0, has_curve=False),
)
KNOWN_NAMES = ("seconds", *(measure.name for measure in _OTHERS))
_UNITS = {name: f"{_COVERAGE_NOUNS[name]} lines" for name in ("javascript", "php", "node", "go")}


def measures_among(names: Iterable[str]) -> list[Measure]:
    """Return the known measures among these metric names, the best one to rank by first."""
    present = set(names)
    kinds = {name.partition("/")[2] for name in present if name.startswith((GAIN, COVERAGE))}
    ordered = [kind for kind in _COVERAGE_NOUNS if kind in kinds]
    ordered += sorted(kinds - set(ordered))
    gains = [Measure(GAIN + k, f"{_UNITS.get(k, k)} gained") for k in ordered]
    coverage = [Measure(COVERAGE + k, f"{_COVERAGE_NOUNS.get(k, k)} coverage") for k in ordered]
    known = [*gains, *coverage, *_OTHERS]
    speeds = [area_measure(measure) for measure in known]
    return [measure for measure in (*known, *speeds) if measure.name in present]


def main_coverage(names: Iterable[str], preferred: str | None) -> str:
    """Return the coverage metric among `names` that an app is ranked by, or "" if there is none."""
    known = [measure.name for measure in measures_among(names) if measure.is_coverage]
    return named if (named := f"{COVERAGE}{preferred}") in known else next(iter(known), "")


def in_order(measures: Iterable[Measure]) -> list[Measure]:
    """Sort and deduplicate measures: the user's first, then as `measures_among` orders them."""
    by_name = {measure.name: measure for measure in measures}
    known = [by_name.pop(measure.name) for measure in measures_among(list(by_name))]
    return [*by_name.values(), *known]


def shared_noun(measures: Iterable[Measure]) -> str:
    """Return a noun that fits all the measures, or else "score"."""
    nouns = {"coverage gain" if m.name.startswith(GAIN) else m.noun for m in measures}
    return nouns.pop() if len(nouns) == 1 else "score"


def area_measure(measure: Measure) -> Measure:
    """Return the measure for the area under a curve, which is its mean over the budget."""
    return Measure(AUC + measure.name, f"{measure.noun} (AUC)", has_curve=False)


@dataclass(frozen=True, slots=True)
class Question:
    """The measure to rank by, the contender to test, and the order to show contenders in."""

    measure: Measure | None = None  # None ranks by bugs if there are enough, else by coverage gain.
    focus: str = ""  # If set, only the pairs with this contender are tested.
    order: tuple[str, ...] = ()
    by_coverage: bool = False  # ranks by coverage gain, however many bugs were found
