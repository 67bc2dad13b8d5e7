"""What a search of a tool's keys found, in words and tables."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import log
from typing import Any

import pandas as pd

from guisweep_dashboards.text_table import ABSENT, Strong, Table
from guisweep_dashboards.wording import count, p_value

FIXED_COLUMNS = ["candidate", "state", "score", "seeds", "reason"]
_MAX_ROWS = 100


@dataclass(frozen=True, eq=False)
class SearchResults:
    """The candidates of a search, their scores, and the check of its winner."""

    tool: str
    metric: str | None  # None for the gain
    space: Mapping[str, Mapping[str, Any]]  # by key: `low`, `high` and `log`, or `values`
    planned: int
    candidates: pd.DataFrame  # `FIXED_COLUMNS`, and a column for each key
    importance: Mapping[str, float]  # each key's share of the scores' variance
    check: Mapping[str, Any] | None  # `winner`, `seeds`, `score`, `p`, `verdict` and `file`

    @property
    def headline(self) -> str:
        if not (check := self.check):
            done = (self.candidates["state"] != "running").sum()
            return f"The search has tried {done:,} of {count(self.planned, 'candidate')} so far."
        p = p_value(check["p"])
        evidence = (
            f"it scores {check['score']:.2f} where they score 1, on "
            f"{count(check['seeds'], 'fresh seed')} (p {'< ' + p[1:] if p[0] == '<' else '= ' + p})"
        )
        relation = {"better": "is better than", "worse": "is worse than"}
        claim = relation.get(check["verdict"], "cannot be told from")
        return f"{check['file']} {claim} the defaults of {self.tool}: {evidence}."

    @property
    def method(self) -> str:
        return (
            f"A score is 1 plus the improvement in {self.metric or 'the gain'}, in parts of the "
            "defaults' mean and averaged over the apps. The best search score is flattered by "
            "luck, so only the fresh seeds are compared."
        )

    def importance_table(self) -> Table:
        winner = self.candidates[self.candidates["candidate"] == (self.check or {}).get("winner")]
        rows = [
            [key, f"{share:.0%}", _text(winner[key].iloc[0]) if len(winner) else ABSENT]
            for key, share in self.importance.items()
        ]
        caption = (
            "Each key's share of the variance in the scores, by fANOVA. It is rough with few "
            "candidates, and holds only for the ranges that were searched."
        )
        return Table("search importance", caption, "lrr", ["Key", "Importance", "Winner"], rows)

    def candidates_table(self) -> Table:
        winner = (self.check or {}).get("winner")
        ordered = self.candidates.sort_values(["seeds", "score"], ascending=False).head(_MAX_ROWS)
        rows = [
            [
                (Strong if row["candidate"] == winner else str)(row["candidate"]),
                *(_text(row[key]) for key in self.space),
                ABSENT if pd.isna(row["score"]) else f"{row['score']:.2f}",
                *(str(row["seeds"]), f"{row['state']} {row['reason']}".strip()),
            ]
            for row in ordered.to_dict("records")
        ]
        headings = ["Candidate", *(key[5:] for key in self.space), "Score", "Seeds", "State"]
        caption = "The candidates that went furthest, best first."
        return Table(
            "search candidates", caption, "l" + "r" * (len(headings) - 2) + "l", headings, rows
        )

    def dots(self, key: str) -> list[tuple[float, float, str]]:
        """For each scored candidate, its value and its score in percent of a plot, and its kind."""
        scored = self.candidates.dropna(subset="score")
        winner = (self.check or {}).get("winner")
        return [
            (
                self._place(key, row[key]),
                self.height(row["score"]),
                "winner" if row["candidate"] == winner else row["state"],
            )
            for row in scored.to_dict("records")
        ]

    @property
    def score_range(self) -> tuple[float, float]:
        scores = [*self.candidates["score"].dropna(), 1]
        return min(scores), max(scores)

    def height(self, score: float) -> float:
        """A score's distance from the top of a plot, in percent."""
        low, high = self.score_range
        return round(100 * (high - score) / (high - low), 1) if high > low else 50

    def ticks(self, key: str) -> list[tuple[float, str]]:
        span = self.space[key]
        values = span.get("values") or [span["low"], span["high"]]
        shown = values if len(values) <= 5 else [values[0], values[-1]]
        return [(self._place(key, value), _text(value)[:16]) for value in shown]

    def _place(self, key: str, value: Any) -> float:
        span = self.space[key]
        if "values" in span:
            texts = [_text(own) for own in span["values"]]
            return round(100 * (texts.index(_text(value)) + 0.5) / len(texts), 1)
        low, high, own = (log(n) if span["log"] else n for n in (span["low"], span["high"], value))
        return float(round(100 * (own - low) / (high - low), 1))


def _text(value: Any) -> str:
    if value is None or value != value:  # pandas stores a missing number as NaN
        return "null"
    return f"{value:g}" if isinstance(value, float) else str(value)
