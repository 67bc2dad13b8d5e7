"""The report's tables as text, for the page, LaTeX and Markdown alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from guisweep_dashboards.contrasts import BETTER, WORSE
from guisweep_dashboards.exclusive import ExclusiveCode
from guisweep_dashboards.faults import FaultSummary
from guisweep_dashboards.measures import Measure
from guisweep_dashboards.ranking import Ranking, mean_of
from guisweep_dashboards.results import Results
from guisweep_dashboards.settings import Setting
from guisweep_dashboards.statistics.significance import Floats
from guisweep_dashboards.text_table import ABSENT, Strong, Table, ToolName
from guisweep_dashboards.wording import p_value, shortened

_PROVENANCE = {
    "machine": "Machines",
    "commit": "guisweep's commit",
    "project_commit": "Your project's commit",
    "python_version": "Python",
    "packages": "Packages (a hash)",
}


def best_in(setting: Setting, measure: Measure) -> set[str]:
    """Return the contenders with the best mean, or none if all are equal."""
    merits = {n: measure.direction * mean_of(v) for n, v in setting.samples(measure).items()}
    best = max(merits.values(), default=0)
    names = {name for name, merit in merits.items() if merit == best}
    return names if len(names) < len(merits) else set()


def median_and_range(measure: Measure, sample: Floats) -> tuple[str, str]:
    low, high = measure.exact(sample.min()), measure.exact(sample.max())
    return measure.exact(float(np.median(sample))), low if low == high else f"{low}\u2013{high}"


def ranking_table(ranking: Ranking) -> Table:
    rows = []
    for standing in ranking.standings:
        name, interval = standing.contender, standing.interval
        rows.append(
            [
                ToolName(name),
                f"{standing.mean_rank:.2f}",
                f"{standing.score:.1f}",
                f"{interval[0]:.1f}\u2013{interval[1]:.1f}" if interval else ABSENT,
            ]
        )
    caption = (
        f"Mean ranks{_of(ranking)}, which are not tested. IQM is the interquartile mean of the "
        "trials, in percent of each app's best trial, with a 95% interval for these apps."
    )
    headings = ["Tool", "Mean rank", "IQM", "95% interval"]
    return Table(f"ranking {ranking.title}", caption, "lrrr", headings, rows)


def ranks_table(ranking: Ranking) -> Table:
    names = [standing.contender for standing in ranking.standings]
    rows = []
    for measure, ranks in ranking.by_measure.items():
        best = min(ranks.values()) if len(set(ranks.values())) > 1 else None
        rows.append([measure.title, *(_marked(f"{ranks[n]:.2f}", ranks[n] == best) for n in names)])
    caption = f"Mean rank on each measure{_of(ranking)}, over the apps that have it. 1 is best."
    return _by_tool(f"ranks {ranking.title}", caption, ["Measure"], names, rows)


def means_table(results: Results, measure: Measure) -> Table:
    settings = [setting for setting in results.settings if setting.samples(measure)]
    names = [n for n in results.contenders if any(n in s.cells for s in settings)]
    rows = []
    for setting in settings:
        best = best_in(setting, measure)
        means = {n: measure.average(v.mean()) for n, v in setting.samples(measure).items()}
        rows.append([setting.title, *(_marked(means.get(n, ABSENT), n in best) for n in names)])
    rows += _overall_rows(settings, names, measure)
    caption = f"{measure.label}: the mean of the finished trials, with the best in bold."
    return _by_tool(f"{measure.name} means", caption, ["App"], names, rows)


def values_table(results: Results, measure: Measure) -> Table:
    rows = []
    for setting in results.settings:
        best = best_in(setting, measure)
        for name, sample in setting.samples(measure).items():
            mean = _marked(measure.average(sample.mean()), name in best)
            size = f"{len(sample)}/{setting.cells[name].planned}"
            values = "; ".join(map(measure.exact, sample))
            spread = median_and_range(measure, sample)
            rows.append([setting.title, ToolName(name), size, mean, *spread, values])
    headings = ["App", "Tool", "Trials", "Mean", "Median", "Range", "Each trial"]
    caption = f"{measure.label} in every finished trial, in the order of the seeds."
    return Table(f"{measure.name} trials", caption, "llrrrrl", headings, rows)


def tests_table(results: Results, measure: Measure) -> Table:
    comparisons = results.comparisons
    tests: Iterable[Any] = comparisons[comparisons["measure"] == measure.name].itertuples()
    rows = [
        [
            ", ".join(filter(None, (test.subject, test.condition))),
            ToolName(test.contender),
            _marked(test.verdict, test.verdict in (BETTER, WORSE)),
            measure.gap(test.mean - test.baseline_mean),
            *(f"{test.a12:.2f}", p_value(test.p), p_value(test.p_holm)),
        ]
        for test in tests
    ]
    caption = (
        f"{measure.label} against {results.baseline}: the difference in means, Vargha and "
        "Delaney's A12, and the two-sided Mann-Whitney p, raw and after Holm's correction over "
        "the tools of each app. Each app is asked alone here, so a row may differ from the verdict."
    )
    headings = ["App", "Tool", "Verdict", "Difference", "A12", "p", "Holm p"]
    return Table(f"{measure.name} tests", caption, "lllrrrr", headings, rows)


def faults_table(results: Results, records: Sequence[FaultSummary], planted: bool) -> Table:
    return _found_table(results, records, "planted faults" if planted else "faults")


def real_bugs_table(results: Results, records: Sequence[FaultSummary]) -> Table:
    return _found_table(results, records, "real bugs")


def _found_table(results: Results, records: Sequence[FaultSummary], name: str) -> Table:
    rows = []
    for record in (record for record in records if record.group == name):
        title = shortened(record.headline, 50) if name == "faults" else record.fault.fault
        for setting, catches in record.catches.items():
            texts = {c.contender: c.share + f" ({c.how_soon})" * bool(c.found) for c in catches}
            rows.append([setting.title, title, *(texts.get(n, ABSENT) for n in results.contenders)])
    caption = (
        f"{name.capitalize()}: the finished trials that found each, and the median time and step "
        "at which they did."
    )
    return _by_tool(f"{name} found", caption, ["App", "Fault"], results.contenders, rows)


def fisher_table(results: Results, record: FaultSummary) -> Table:
    rows = [
        [
            setting.title,
            ToolName(catch.contender),
            _marked(test.verdict, test.verdict in (BETTER, WORSE)),
            *(catch.share, p_value(test.p), p_value(test.p_holm)),
        ]
        for setting, catches in record.catches.items()
        for catch in catches
        if (test := catch.test)
    ]
    caption = f"Found or not found, against {results.baseline}, by Fisher's exact test."
    return Table("", caption, "lllrrr", ["App", "Tool", "Verdict", "Found", "p", "Holm p"], rows)


def exclusive_table(results: Results, summaries: Sequence[ExclusiveCode]) -> Table:
    rows = [
        [
            own.setting.title,
            own.measure.title,
            *(f"{own.count(n):,}" if n in own.files else ABSENT for n in results.contenders),
        ]
        for own in summaries
    ]
    caption = "Lines or methods that a tool reached in some trial, and no other tool in any."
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
    sums = (
        trials[["subject", "contender"]]
        .assign(**shown)
        .groupby(["subject", "contender"], sort=False)
        .sum()
    )
    rows = [
        [subject, ToolName(contender), *(f"{number:,}" for number in numbers)]
        for subject, contender, *numbers in sums.reset_index().itertuples(index=False)
    ]
    rows.append([Strong("All"), "", *(Strong(f"{flags.sum():,}") for flags in shown.values())])
    caption = "Each trial counts once, by the attempt that finished, or else by its last."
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


def versions_of(results: Results) -> Mapping[str, list[str]]:
    """What the trials ran with and on, each with its distinct values."""
    trials = results.trials
    versioned = trials.dropna(subset=["app_version"])
    facts = {
        "guisweep": trials["guisweep_version"],
        "Browser": trials["browser_version"],
        "Devices": trials["device"],
        "Apps": versioned["app"] + " " + versioned["app_version"].astype(str),
        "Hardware": trials["hardware"],
        "Cores for a trial": trials["core_count"].dropna().map("{:g}".format),
        "Hosts": trials["host"],
        **{title: trials[name] for name, title in _PROVENANCE.items() if name in trials},
        "Budget": trials["budget"],
    }
    distinct = {name: list(map(str, values.dropna().unique())) for name, values in facts.items()}
    return {name: values for name, values in distinct.items() if values}


def _overall_rows(
    settings: Sequence[Setting], names: Sequence[str], measure: Measure
) -> Iterator[list[str]]:
    """Make the rows over all apps.

    Faults add up over apps, and percentages average. A tool that lacks an app has no figure.
    """
    if not measure.is_coverage and measure.name != "faults":
        return
    word, combine = ("Mean", np.mean) if measure.is_coverage else ("Sum", np.sum)
    for condition in dict.fromkeys(setting.condition for setting in settings):
        samples = [s.samples(measure) for s in settings if s.condition == condition]
        whole = (name for name in names if all(name in own for own in samples))
        figures = {name: float(combine([own[name].mean() for own in samples])) for name in whole}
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


def _of(ranking: Ranking) -> str:
    return f" ({ranking.title})" if ranking.title else ""


def _seeds(seeds: Sequence[int]) -> str:
    return shortened(", ".join(map(str, sorted(set(seeds)))), 60)
