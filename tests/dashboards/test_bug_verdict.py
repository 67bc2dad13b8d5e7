"""The verdict on small counts of bugs, and on tools that do not work on an app."""

from dataclasses import replace
from itertools import combinations, product
from math import inf, isnan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

from guisweep_dashboards.analysis import Analysis
from guisweep_dashboards.measures import Question
from guisweep_dashboards.page.rendering import render_page
from guisweep_dashboards.results import make_table
from guisweep_dashboards.statistics.counts import count_ratio, count_test
from guisweep_dashboards.verdict_tables import standings_table

LOW, HIGH = [1, 2, 3, 4, 5], [6, 7, 8, 9, 10]
COUNTS = st.lists(st.integers(0, 3), min_size=3, max_size=3)


def as_blocks(*pairs):
    return [tuple(np.array(sample, float) for sample in pair) for pair in pairs]


@pytest.fixture
def with_bugs(make_results):
    """Make results from each trial's number of bugs. `random` has the most states."""

    def with_bugs(counts):
        results = make_results(counts, "bugs")
        trials = results.trials.assign(faults=results.trials["bugs"])
        trials["states"] = trials["seed"] + 10 * (trials["tool"] == "random")
        finds = [(t, f"bug{n}") for t in trials.itertuples() for n in range(int(t.bugs))]
        bugs = sorted({(trial.subject, bug, "confirmed") for trial, bug in finds})
        findings = make_table("bug_findings", [(trial.trial, bug, 1, 1.0) for trial, bug in finds])
        return replace(results, trials=trials, bugs=make_table("bugs", bugs), bug_findings=findings)

    return with_bugs


def failing(results, cell, column="stalled", trials=5):
    """Mark the first trials of a cell, such as "mine b", as stalled or broken."""
    is_hit = results.trials["trial"].isin([f"{cell} {seed}" for seed in range(trials)])
    marks = np.where(is_hit, "It never left the start page.", "") if column == "stalled" else is_hit
    return replace(results, trials=results.trials.assign(**{column: marks}))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(COUNTS, COUNTS), min_size=1, max_size=2))
def test_the_count_test_matches_enumerating_every_split_within_the_apps(pairs):
    splits = product(*(combinations(first + second, 3) for first, second in pairs))
    sums = np.array([sum(map(sum, split)) for split in splits])
    observed = sum(sum(first) for first, _ in pairs)
    tail = min(np.mean(sums <= observed), np.mean(sums >= observed))
    assert count_test(as_blocks(*pairs)) == approx(min(1, 2 * tail))


def test_an_app_without_bugs_changes_neither_the_test_nor_the_ratio():
    blocks = as_blocks(([3, 4, 2], [1, 0, 1]), ([1, 2, 2], [0, 1, 0]))
    more = [*blocks, *as_blocks(([0, 0, 0], [0, 0, 0]))]
    assert count_test(more) == approx(count_test(blocks))
    assert count_ratio(more).estimate == approx(14 / 3)
    assert count_ratio(more).interval == approx(count_ratio(blocks).interval)


def test_a_ratio_of_counts_has_an_interval_even_with_zeros_or_no_spread():
    low, high = count_ratio(as_blocks(([2, 2, 2], [1, 1, 1]))).interval
    assert low < 1.5 < 3 < high
    some, none = [3, 2, 3, 4, 3], [0] * 5
    ahead, behind = count_ratio(as_blocks((some, none))), count_ratio(as_blocks((none, some)))
    assert (ahead.estimate, ahead.interval[1], behind.interval[0]) == (inf, inf, 0)
    assert 1 < ahead.interval[0] == approx(1 / behind.interval[1])
    assert isnan(count_ratio(as_blocks((none, none))).estimate)


def test_many_trials_of_counts_are_approximated_closely():
    first, second = np.random.default_rng(0).poisson([[1.3], [1]], (2, 60)).astype(float)
    pooled, rng = np.r_[first, second], np.random.default_rng(1)
    sums = rng.permuted(np.tile(pooled, (4000, 1)), axis=1)[:, :60].sum(axis=1)
    assert count_test([(first, second)]) == approx(2 * np.mean(sums >= first.sum()), abs=0.02)


def test_enough_bugs_are_the_headline_and_coverage_comes_second(with_bugs):
    counts = {"mine a": [5, 4, 4, 3, 4], "random a": [1, 0, 2, 1, 1]}
    results = with_bugs(counts | {"mine b": [0] * 5, "random b": [0] * 5})
    verdict = results.verdict
    assert verdict.headline.startswith(
        "mine is better than random. It has 4.0 confirmed bugs per trial over 2 apps against 1.0 "
        "for random, a ratio of 4.0 (95% CI"
    )
    assert "ranked by bugs, because the trials found 5 confirmed bugs on 1 app, 25" in verdict.scope
    assert "By states: random is better than mine." in verdict.scope
    table = standings_table(verdict.compared[0])
    row = dict(zip(table.headings, table.rows[0], strict=True))
    assert (row["Bugs"], row["Coverage"][-1], "Faults" in row) == ("4.0*", "*", False)
    by_coverage = replace(results, question=Question(by_coverage=True))
    assert by_coverage.verdict.headline.startswith("random is better than mine")
    assert by_coverage.standings["bugs"].tolist() == [1, 4]


@pytest.mark.parametrize(
    ("counts", "found"),
    [([4] * 5, "4 confirmed bugs on 1 app, 20 times"), ([9, 9, 1, 0, 0], "19 times in all")],
)
def test_too_few_bugs_leave_the_ranking_to_coverage_whoever_found_them(with_bugs, counts, found):
    for finder, other in (("mine", "random"), ("random", "mine")):
        verdict = with_bugs({f"{finder} a": counts, f"{other} a": [0] * 5}).verdict
        assert verdict.headline.startswith("random is better than mine. It has")
        assert "Bugs do not rank the tools" in verdict.scope
        assert found in verdict.scope


def test_the_verdict_says_what_the_count_of_bugs_leaves_out(with_bugs):
    results = with_bugs({"mine a": [9] * 5, "random a": [0] * 5})
    results.trials["unchecked_faults"] = [0] * 5 + [2] * 5
    assert "random met 10 unchecked" in results.verdict.scope
    results.trials["unchecked_faults"] *= 5
    assert "more faults are unchecked than confirmed" in replace(results).verdict.scope
    results.trials.loc[results.trials["tool"] == "random", "bugs"] = np.nan
    assert "some trials' faults were not replayed" in replace(results).verdict.scope


@pytest.mark.parametrize("column", ["stalled", "broken"])
def test_an_app_on_which_a_tool_does_not_work_lifts_no_ratio(make_results, column):
    working = {"random a": LOW, "mine a": LOW, "random b": HIGH, "ats a": HIGH, "ats b": HIGH}
    results = make_results(working | {"mine b": [0] * 5})
    pairs, without = (
        some.pairs.set_index(["contender", "rival"]).sort_index()[["ratio", "apps", "p"]]
        for some in (failing(results, "mine b", column, trials=3), make_results(working))
    )
    pd.testing.assert_frame_equal(pairs, without)
    assert set(failing(results, "mine b", column, trials=2).pairs["apps"]) == {2}


def test_failing_on_its_worst_app_does_not_make_a_tool_better(make_results):
    trials = {"random a": LOW, "mine a": HIGH, "random b": HIGH}
    assert make_results(trials).verdict.headline.startswith("On a, mine is better")
    results = failing(make_results(trials | {"mine b": [0] * 5}), "mine b", "broken")
    assert results.verdict.headline.startswith("Inconclusive")
    assert results.verdict.headline.endswith("mine does not work on b.")


def test_a_tool_that_does_not_work_is_shown_with_the_reason(make_results):
    results = failing(make_results({"random a": LOW, "ats a": HIGH, "mine a": [0] * 5}), "mine a")
    analysis = Analysis(results)
    assert "mine does not work on a: It never left the start page." in results.verdict.scope
    assert "better than random. mine did not work on any app. ats has" in results.verdict.headline
    tables = {table.name.strip(): table for table in analysis.paper_tables()}
    assert tables["verdict"].rows[-1][:3] == ["mine", "", "does not work"]
    assert tables["states means"].rows == [["a", "3.0", "8.0", "does not work"]]
    assert "mine" not in {*results.comparisons["contender"], *results.pairs["contender"]}
    page = render_page(analysis, lambda name: None)
    assert "It never left" in page.partition('id="measures"')[2]
    alone = failing(make_results({"mine a": [0] * 5}), "mine a")
    assert alone.verdict.headline == "No tool worked, so there is no ranking."
    assert "It never left" in render_page(Analysis(alone), lambda name: None)


def test_a_lead_that_is_not_shown_on_other_apps_comes_with_no_interval_above_one(make_results):
    def scope(factors, rivals):
        scores = (98, 99, 100, 101, 102)
        trials = {f"mine app{n}": [f * s for s in scores] for n, f in enumerate(factors)}
        for rival, n in product(rivals, range(len(factors))):
            trials[f"{rival} app{n}"] = scores
        return make_results(trials).verdict.scope

    factors = [1.2, 1.4, 1.5]
    assert "is likely to hold on other apps" in scope(factors, ["random"])
    corrected = scope(factors, ["random", "ats", "ppo"])
    assert "is not shown to hold" in corrected
    assert "after Holm's correction for 6 tests." in corrected
    assert "CI" not in corrected
    assert "the ratio is 2.0 (95% CI 0 or more)" in scope([2, 2], ["random"])
