"""The report's text tables, which the page, LaTeX and Markdown share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from guisweep_dashboards.contrasts import BETTER, WORSE
from guisweep_dashboards.exclusive import ExclusiveCode
from guisweep_dashboards.faults import FaultSummary
from guisweep_dashboards.measures import Measure
from guisweep_dashboards.ranking import Ranking, rounded_mean
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.statistics.significance import Floats
from guisweep_dashboards.text_table import ABSENT, NOT_WORKING, Strong, Table, ToolName
from guisweep_dashboards.wording import p_value, shortened

_PROVENANCE = {
    "benchmark": "Benchmark version",
    "machine": "Machine ids",
    "commit": "guisweep commit",
    "project_commit": "Project commit",
    "python_version": "Python",
    "packages": "Hash of the installed packages",
}


def best_in(setting: Setting, measure: Measure) -> set[str]:
    """Return the contenders with the best mean, or none if all are equal."""
    samples = setting.samples(measure)
    signed_means = {name: measure.direction * rounded_mean(samples[name]) for name in samples}
    best = max(signed_means.values(), default=0)
    names = {name for name, signed_mean in signed_means.items() if signed_mean == best}
    return names if len(names) < len(signed_means) else set()


def median_and_range(measure: Measure, sample: Floats) -> tuple[str, str]:
    low, high = measure.exact(sample.min()), measure.exact(sample.max())
    return measure.exact(float(np.median(sample))), low if low == high else f"{low}\u2013{high}"


def ranking_table(ranking: Ranking) -> Table:
    rows = [
        [
            ToolName(standing.contender),
            f"{standing.mean_rank:.2f}",
            f"{standing.score:.1f}",
            "{:.1f}\u2013{:.1f}".format(*standing.interval) if standing.interval else ABSENT,
        ]
        for standing in ranking.standings
    ]
    caption = (
        f"Descriptive summary{_title_suffix(ranking)}, with no significance test. Rank 1 is best. "
        "IQM is the interquartile mean of a tool's trials, each as a percentage of the best trial "
        "on its app. The confidence interval (CI) applies to these apps only."
    )
    headings = ["Tool", "Mean rank", "IQM", "95% CI"]
    return Table(f"ranking {ranking.title}", caption, "lrrr", headings, rows)


def ranks_table(ranking: Ranking) -> Table:
    names = [standing.contender for standing in ranking.standings]
    rows = []
    for measure, ranks in ranking.by_measure.items():
        best = min(ranks.values()) if len(set(ranks.values())) > 1 else None
        rows.append([measure.title, *(_marked(f"{ranks[n]:.2f}", ranks[n] == best) for n in names)])
    caption = f"Mean rank on each measure{_title_suffix(ranking)}. Rank 1 is best."
    return _by_tool(f"ranks {ranking.title}", caption, ["Measure"], names, rows)


def means_table(results: Results, measure: Measure) -> Table:
    settings = [setting for setting in results.settings if measure in setting.measures]
    names = [n for n in results.contenders if any(n in s.cells for s in settings)]
    rows = []
    for setting in settings:
        best = best_in(setting, measure)
        means = {n: measure.average(v.mean()) for n, v in setting.samples(measure).items()}
        means |= dict.fromkeys(setting.failures, NOT_WORKING)
        rows.append([setting.title, *(_marked(means.get(n, ABSENT), n in best) for n in names)])
    rows += _overall_rows(settings, names, measure)
    caption = f"{measure.label}: the mean of each tool's trials, with the best in bold."
    return _by_tool(f"{measure.name} means", caption, ["App"], names, rows)


def values_table(results: Results, measure: Measure) -> Table:
    rows = []
    for setting in results.settings:
        best = best_in(setting, measure)
        for name, cell in setting.cells.items():
            if (sample := cell.values.get(measure)) is None:
                continue
            mean = _marked(measure.average(sample.mean()), name in best)
            mean, size = NOT_WORKING if cell.failure else mean, f"{len(sample)}/{cell.planned}"
            values = "; ".join(map(measure.exact, sample))
            spread = median_and_range(measure, sample)
            rows.append([setting.title, ToolName(name), size, mean, *spread, values])
    headings = ["App", "Tool", "Trials", "Mean", "Median", "Range", "Each trial"]
    caption = f"{measure.label} in each trial, in order of random seed."
    return Table(f"{measure.name} trials", caption, "llrrrrl", headings, rows)


def tests_table(results: Results, measure: Measure) -> Table:
    comparisons = results.comparisons
    tests: Iterable[Any] = comparisons[comparisons["measure"] == measure.name].itertuples()
    rows = [
        [
            ", ".join(filter(None, (test.subject, test.condition))),
            ToolName(test.contender),
            _marked(test.verdict, test.verdict in (BETTER, WORSE)),
            measure.difference(test.mean - test.baseline_mean),
            *(f"{test.a12:.2f}", p_value(test.p), p_value(test.p_holm)),
        ]
        for test in tests
    ]
    caption = (
        f"{measure.label}: each tool against {results.baseline}, on each app separately, so a row "
        "may disagree with the overall verdict. Difference is that of the means. The effect size "
        f"A12 is the probability that a trial of the tool scores higher than one of "
        f"{results.baseline}. The p-value is from a two-sided Mann-Whitney test, before and after "
        "Holm's correction over the tools on that app."
    )
    headings = ["App", "Tool", "Verdict", "Difference", "A12", "p", "Holm p"]
    return Table(f"{measure.name} tests", caption, "lllrrrr", headings, rows)


def faults_table(results: Results, summaries: Sequence[FaultSummary], name: str) -> Table:
    rows = []
    for summary in (summary for summary in summaries if summary.group == name):
        title = shortened(summary.headline, 50) if name == "faults" else summary.fault.fault
        for setting, detections in summary.detections.items():
            texts = {detection.contender: detection.outcome for detection in detections}
            rows.append([setting.title, title, *(texts.get(n, ABSENT) for n in results.contenders)])
    caption = (
        f"{name.capitalize()}: how many of a tool's trials found each one. In parentheses are the "
        "median time and step of the discovery, among the trials that found it."
    )
    return _by_tool(f"{name} found", caption, ["App", "Fault"], results.contenders, rows)


def fisher_table(results: Results, summary: FaultSummary) -> Table:
    rows = [
        [
            setting.title,
            ToolName(detection.contender),
            _marked(test.verdict, test.verdict in (BETTER, WORSE)),
            *(detection.share, p_value(test.p), p_value(test.p_holm)),
        ]
        for setting, detections in summary.detections.items()
        for detection in detections
        if (test := detection.test)
    ]
    caption = f"Does a tool find it more often than {results.baseline}? Fisher's exact test."
    return Table("", caption, "lllrrr", ["App", "Tool", "Verdict", "Found", "p", "Holm p"], rows)


def exclusive_table(results: Results, summaries: Sequence[ExclusiveCode]) -> Table:
    rows = []
    for summary in summaries:
        counts = (
            f"{summary.count(n):,}" if n in summary.files else ABSENT for n in results.contenders
        )
        rows.append([summary.setting.title, summary.measure.title, *counts])
    caption = "The number of lines or methods that a tool reached and no other tool did."
    return _by_tool("exclusive code", caption, ["App", "Measure"], results.contenders, rows)


def progress_table(results: Results) -> Table:
    trials = results.trials
    counts = {
        "Planned": trials["status"].notna(),
        "Finished": trials["status"] == "finished",
        "Failed": trials["status"] == "failed",
        "Stopped": trials["status"] == "killed",
        "Running": trials["status"] == "running",
        "Waiting": trials["status"] == "waiting",
        "Retried": trials["attempts"] > 1,
    }
    always = ("Planned", "Finished", "Failed", "Retried")
    shown = {name: flags for name, flags in counts.items() if name in always or flags.any()}
    sums = pd.DataFrame(shown).groupby([trials["subject"], trials["contender"]], sort=False).sum()
    rows = [
        [subject, ToolName(contender), *(f"{number:,}" for number in numbers)]
        for subject, contender, *numbers in sums.reset_index().itertuples(index=False)
    ]
    rows.append([Strong("All"), "", *(Strong(f"{flags.sum():,}") for flags in shown.values())])
    caption = "A retried trial is counted once, with the status of its final attempt."
    return Table("progress", caption, "ll" + "r" * len(shown), ["App", "Tool", *shown], rows)


def losses_table(results: Results) -> Table:
    """The attempts that did not finish, grouped by their reason."""
    lost = results.lost.merge(results.trials, on="trial", suffixes=("", "_of_trial"))
    groups: dict[tuple[str, ...], list[Any]] = {}
    attempt: Any
    for attempt in lost.itertuples():
        setting = ", ".join(filter(None, (attempt.subject, attempt.condition)))
        outcome = "finished on a retry" if attempt.status_of_trial == "finished" else "no result"
        reason = shortened(attempt.reason, 400) or "No reason was stored."
        key = (setting, attempt.contender, attempt.status, outcome, reason)
        groups.setdefault(key, []).append(attempt.seed)
    rows = [
        [setting, ToolName(name), f"{len(seeds)} {status}", _seeds(seeds), outcome, reason]
        for (setting, name, status, outcome, reason), seeds in groups.items()
    ]
    headings = ["App", "Tool", "Attempts", "Seeds", "Outcome", "Reason"]
    return Table("lost attempts", "Attempts that did not finish.", "llllll", headings, rows)


def trial_environment(results: Results) -> Mapping[str, list[str]]:
    """Return the distinct versions, hardware and budgets that the trials ran with."""
    trials = results.trials
    versioned = trials.dropna(subset=["app_version"])
    facts = {
        "guisweep": trials["guisweep_version"],
        "Browser": trials["browser_version"],
        "Devices": trials["device"],
        "Apps": versioned["app"] + " " + versioned["app_version"].astype(str),
        "Hardware": trials["hardware"],
        "Cores per trial": trials["core_count"].dropna().map("{:g}".format),
        "Hosts": trials["host"],
        **{title: trials[name] for name, title in _PROVENANCE.items() if name in trials},
        "Budget": trials["budget"],
    }
    distinct = {name: list(map(str, values.dropna().unique())) for name, values in facts.items()}
    return {name: values for name, values in distinct.items() if values}


def _overall_rows(
    settings: Sequence[Setting], names: Sequence[str], measure: Measure
) -> Iterator[list[str]]:
    """Yield the sum of a count, or the mean coverage, over all apps, for tools that work on all."""
    if not (measure.is_coverage or measure.counts_bugs or measure.name == "faults"):
        return
    word, combine = ("Mean", np.mean) if measure.is_coverage else ("Sum", np.sum)
    for condition in dict.fromkeys(setting.condition for setting in settings):
        samples = [s.samples(measure) for s in settings if s.condition == condition]
        complete = (name for name in names if all(name in by_tool for by_tool in samples))
        figures = {
            name: float(combine([by_tool[name].mean() for by_tool in samples])) for name in complete
        }
        if len(samples) > 1 and figures:
            best = max(figures.values()) if len(set(figures.values())) > 1 else None
            texts = {n: _marked(measure.average(v), v == best) for n, v in figures.items()}
            title = ", ".join(filter(None, (f"{word} of {len(samples)} apps", condition)))
            yield [title, *(texts.get(name, ABSENT) for name in names)]


def _by_tool(
    name: str, caption: str, keys: list[str], tools: Sequence[str], rows: Sequence[Sequence[str]]
) -> Table:
    alignment = "l" * len(keys) + "r" * len(tools)
    return Table(name, caption, alignment, [*keys, *map(ToolName, tools)], rows)


def _marked(text: str, is_best: bool) -> str:
    return Strong(text) if is_best else text


def _title_suffix(ranking: Ranking) -> str:
    return f" ({ranking.title})" if ranking.title else ""


def _seeds(seeds: Sequence[int]) -> str:
    return shortened(", ".join(map(str, sorted(set(seeds)))), 60)
