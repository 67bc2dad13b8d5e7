"""The significance test over apps, and the sentences that report it."""

import json
import sys
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from guisweep_dashboards.statistics.blocked import pooled_ratio, van_elteren
from guisweep_dashboards.statistics.estimates import area_under_curve
from guisweep_dashboards.statistics.significance import mann_whitney

ROOT = Path(__file__).parents[2]
LOW, HIGH, MIXED = [1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [0, 2.5, 3.5, 4.5, 11]
SEEDED = settings(derandomize=True, max_examples=40, deadline=None)


def as_blocks(*pairs):
    return [tuple(np.array(sample, float) for sample in pair) for pair in pairs]


def samples(size, most=4):
    return st.lists(st.integers(1, most), min_size=size, max_size=size)


@pytest.fixture
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    yield
    for name in ("verdict", "power", "false_alarms", "bug_counts"):
        sys.modules.pop(name, None)


@SEEDED
@given(st.lists(st.tuples(samples(2), samples(3)), min_size=1, max_size=3))
def test_van_elteren_matches_enumerating_every_split_within_the_apps(pairs):
    ranks = [stats.rankdata(first + second) for first, second in pairs]
    sums = [sum(map(sum, split)) for split in product(*(combinations(r, 2) for r in ranks))]
    observed = sum(app_ranks[:2].sum() for app_ranks in ranks)
    tail = min(np.mean(np.array(sums) <= observed), np.mean(np.array(sums) >= observed))
    assert van_elteren(as_blocks(*pairs)) == approx(min(1, 2 * tail))


def test_on_one_app_it_is_mann_whitney_and_across_apps_their_levels_do_not_matter():
    (block,) = as_blocks((MIXED, LOW))
    assert van_elteren([block]) == approx(mann_whitney(*block))
    far = [1000 * n for n in HIGH], [1000 * n for n in LOW]
    assert van_elteren(as_blocks((HIGH, LOW), far)) == approx(2 / 252**2)


def test_many_trials_are_approximated_closely():
    rng = np.random.default_rng(0)
    first, second = rng.normal(0.3, 1, 80), rng.normal(0, 1, 80)
    assert van_elteren([(first, second)]) == approx(stats.mannwhitneyu(first, second).pvalue)


@SEEDED
@given(st.lists(st.tuples(samples(5, 999), samples(5, 999)), min_size=1, max_size=3))
def test_the_interval_holds_the_factors_that_the_test_accepts(pairs):
    # Without ties, as the interval assumes.
    blocks = [(a + np.arange(5) / 97, b + np.arange(1, 6) / 89) for a, b in as_blocks(*pairs)]
    ratio = pooled_ratio(blocks)
    low, high = ratio.interval

    def p_at(factor):
        return van_elteren([(first, second * factor) for first, second in blocks])

    assert low <= ratio.estimate <= high
    assert p_at(low * (1 - 1e-9)) <= 0.05 < p_at(low * (1 + 1e-9))
    assert p_at(high * (1 + 1e-9)) <= 0.05 < p_at(high * (1 - 1e-9))


def test_an_area_holds_each_sample_and_stops_at_the_budget():
    assert area_under_curve(np.array([0, 2, 11.0]), np.array([0, 5, 9.0]), 10) == 4


@pytest.mark.parametrize(
    ("trials", "headline"),
    [
        (
            {"random a": LOW, "ats a": HIGH, "random b": LOW, "ats b": MIXED},
            "ats is better than random. It has 2.1 times the states of random (95% CI 1.13 to 3.7)"
            ", and is ahead on 2 of 2 apps.",
        ),
        (
            {"random a": LOW, "ats a": MIXED},
            "Inconclusive: 5 trials on 1 app showed no significant difference between ats and",
        ),
        ({"random a": HIGH, "ats a": LOW}, "random is better than ats. It has 2.7 times the"),
        (
            {"random a": LOW, "ats a": HIGH, "ppo a": HIGH},
            "ats and ppo are better than random, but no single tool is shown to be the best.",
        ),
        (
            {"random a": LOW, "ats a": HIGH, "ppo a": MIXED},
            "ats is better than random, but no single tool is shown to be the best.",
        ),
        (
            {"random a x": LOW, "ats a x": HIGH, "random a y": HIGH, "ats a y": LOW},
            "For x: ats is better than random. For y: random is better than ats.",
        ),
        (
            {"random a": LOW, "ats a": HIGH, "random b": HIGH, "ats b": LOW},
            "Inconclusive: 5 trials on 2 apps",
        ),
        ({"random a": [0] * 5, "ats a": HIGH}, "ats is better than random. It has some states"),
        ({"random a": [None], "ats a": HIGH, "ppo a": LOW}, "ats is better than ppo."),
        ({"random a": LOW}, "Only random has results, so there is no ranking."),
        ({"random a": [None]}, "No trial has finished, so there is no ranking."),
    ],
)
def test_the_headline(make_results, trials, headline):
    assert make_results(trials).verdict.headline.startswith(headline)


def test_groups_overlap_where_a_tool_differs_from_neither_neighbour(make_results):
    results = make_results({"random a": LOW, "ats a": HIGH, "ppo a": MIXED})
    groups = results.standings.set_index("contender")["groups"].to_dict()
    assert groups == {"ats": "a", "ppo": "a b", "random": "b"}
    pairs = results.pairs.set_index(["contender", "rival"])
    assert list(pairs.loc[("random", "ats"), ["verdict", "p_holm"]]) == ["worse", approx(6 / 252)]


def test_the_correction_covers_every_condition(make_results):
    conditions = [f"noise={n}" for n in range(7)]
    trials = {
        f"{t} a {c}": scores for c in conditions for t, scores in (("random", LOW), ("ats", HIGH))
    }
    assert make_results(trials).verdict.headline.startswith("Inconclusive")


def test_the_advice_names_trials_that_would_decide_it(make_results):
    trials = {"random a": LOW, "ats a": [2.5, 4.5, 6, 7, 8]}
    results = make_results(trials)
    results.trials["sweep"] = "my sweep"
    command, _, needed = results.verdict.advice.command.partition("=")
    assert command == "guisweep resume 'my sweep' trials"
    more = {name: (scores * 20)[: int(needed)] for name, scores in trials.items()}
    assert 5 < int(needed) < 20
    assert make_results(more).verdict.headline.startswith("ats is better")
    assert make_results(more).verdict.advice is None


def test_the_committed_scores_of_the_demo_give_the_documented_verdict(benchmarks):
    from verdict import make_results

    verdict = make_results(pd.read_csv(ROOT / "benchmarks/scores/demo.csv")).verdict
    assert verdict.headline.startswith("scout, fuzzer, ats and ppo are better than random")
    assert "2.5 times the coverage gain of random (95% CI 2.2 to 3.0)" in verdict.headline


def test_the_stored_power_table_is_what_the_tests_give(benchmarks):
    from power import Simulator

    file = ROOT / "dashboards/guisweep_dashboards/statistics/power.json"
    found = json.loads(file.read_text())["found"]
    assert max(cell["0"] for row in found.values() for cell in row.values()) <= 0.05
    for lead in (0, 25):
        again = Simulator(seed=1).share_found(tools=2, apps=2, lead=lead, sweeps=300)
        assert again == approx(found["2"]["2"][str(lead)], abs=0.08 if lead else 0.03)


def test_the_simulation_of_false_alarms_runs_and_the_docs_give_its_figures(benchmarks):
    from false_alarms import Study

    stored = pd.read_csv(ROOT / "benchmarks/scores/false_alarms.csv")
    assert stored.loc[stored["of"] == "false alarms", "share"].max() <= 0.05
    page = (ROOT / "docs/methods/verdict.md").read_text()
    assert all(f"| {row.design} | {row.share:.1%} |" in page for row in stored.itertuples())
    again = {tuple(row[:3]): row[3] for row in Study(sweeps=60, seed=1).rows()}
    assert again == approx({tuple(row[:3]): row[3] for row in stored.to_numpy()}, abs=0.12)


def test_the_simulation_of_bug_counts_runs_and_the_docs_give_its_figures(benchmarks):
    from bug_counts import DESIGNS, simulate, table_rows

    stored = pd.read_csv(ROOT / "benchmarks/scores/bug_counts.csv")
    assert stored.loc[stored["lead"] == 1, "significant"].max() <= 0.05
    assert "\n".join(table_rows(stored)) in (ROOT / "docs/methods/bugs.md").read_text()
    again = pd.DataFrame(simulate(DESIGNS[0], sweeps=80, seed=1))
    for figure in ("significant", "covered"):
        assert list(again[figure]) == approx(list(stored[figure][:3]), abs=0.15)
