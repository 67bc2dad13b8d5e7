"""The verdict claims no more than the trials show, whatever their order."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy import stats

from guisweep.cli.terminal import out
from guisweep.cli.verdict import print_verdict
from guisweep_dashboards.analysis import Analysis
from guisweep_dashboards.ranking import rankings_of
from guisweep_dashboards.verdict_tables import standings_table

LOW, HIGH = [1, 2, 3, 4, 5], [6, 7, 8, 9, 10]
CELLS = [
    f"{tool} {app} {condition}"
    for tool in ("random", "ats", "ppo", "scout")
    for app in ("shop", "wiki")
    for condition in ("noise=0", "noise=0.2")
]


def on_apps(tool, factors, scores=(98, 99, 100, 101, 102)):
    return {f"{tool} app{n}": [factor * s for s in scores] for n, factor in enumerate(factors)}


@settings(derandomize=True, max_examples=15, deadline=None)
@given(st.integers(0, 10**6))
def test_no_conclusion_depends_on_the_order_of_the_trials(results_of, seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice(CELLS[:: rng.integers(1, 3)], 8, replace=False)
    # Few distinct values, so that tools tie, and some trials fail.
    values = {cell: rng.choice([None, 1, 2, 2, 2], 6) for cell in cells}
    values |= {cell: [9] * 6 for cell in cells if "scout" in cell and seed % 2}
    results = results_of(values)
    results.trials["seed"] //= 2  # Two sweeps may have run the same seed.
    results.trials["sweep"] = rng.choice(["first", "second"], len(results.trials))
    results.trials["core_count"] = rng.choice([1, 2], len(results.trials))
    results.trials["stopped_early"] = rng.random(len(results.trials)) < 0.1
    shuffled = replace(results, trials=results.trials.sample(frac=1, random_state=seed))

    assert str(shuffled.verdict) == str(results.verdict)
    for name in ("standings", "pairs"):
        pd.testing.assert_frame_equal(getattr(shuffled, name), getattr(results, name))
    first, second = ([r.standings for r in rankings_of(n.settings)] for n in (results, shuffled))
    assert first == second


def test_the_verdict_names_failed_trials_and_whether_they_count(results_of):
    results = results_of({"random a": LOW, "mine a": [*HIGH, None, None]})
    left_out = "mine failed in 2 of 7 trials. Those trials have no score"
    assert left_out in str(results.verdict)
    assert left_out in standings_table(results.verdict.compared[0]).caption

    trials = results.trials.assign(scored=True, broken=results.trials["states"].isna())
    trials = trials.fillna({"states": 0})
    verdict = replace(results, trials=trials).verdict
    assert verdict.headline.startswith("Inconclusive")
    assert "mine failed in 2 of 7 trials. Those trials count with what they had" in str(verdict)
    rerun = results_of({"random a": LOW, "mine a": HIGH})
    rerun.trials["breaks"] = [0] * 8 + [1, 2]
    assert "mine failed in 2 of 5 trials. Those trials were run again" in str(rerun.verdict)
    assert "mine failed in 1 of 1" in str(results_of({"random a": LOW, "mine a": [None]}).verdict)


def test_a_broken_trial_does_not_end_its_tools_curve(results_of):
    samples = [(f"mine a {seed}", t, t, t) for seed, end in enumerate((10, 3)) for t in (0, end)]
    curves = pd.DataFrame(samples, columns=["trial", "seconds", "steps", "states"])
    results = results_of({"mine a": [10, 3]}, curves=curves)
    trials = results.trials.assign(scored=True, broken=[False, True])
    (line,) = Analysis(replace(results, trials=trials)).charts[0].panels[0].lines
    assert (line.x[-1], line.low[-1], line.high[-1]) == (10, 3, 10)


def test_the_verdict_says_when_one_apps_trials_had_different_numbers_of_cores(results_of):
    def verdict(cores):
        results = results_of({"random a": [1], "mine a": [2], "random b": [1], "mine b": [2]})
        results.trials["core_count"] = cores
        return str(results.verdict)

    assert "compare: mine with 2 cores; random with 1 core." in verdict([1, 2, 1, 1])
    assert "cores" not in verdict([1, 1, 2, 2])


@pytest.mark.parametrize(
    ("more", "headline"),
    [
        (
            {"mine app0": [9000] * 20},
            "On app0, mine is better than ats and random. mine has results only on app0.",
        ),
        (
            {"mine app0": [1] * 20} | on_apps("ats", [3, 3, 3]),
            "On the apps that they share, ats is better than random and mine. mine has results",
        ),
        ({"mine app0": [100]}, "Inconclusive: 1 to 5 trials on 1 to 3 apps cannot tell the 3"),
    ],
)
def test_the_headline_claims_only_the_apps_on_which_a_tool_ran(results_of, more, headline):
    trials = on_apps("random", [1, 1, 1]) | on_apps("ats", [1, 1, 1]) | more
    assert results_of(trials).verdict.headline.startswith(headline)


def test_a_lead_from_one_app_is_not_said_to_carry_to_others(results_of):
    factors = [1.9, 1.1, 1.2, 0.95, 1.15]
    results = results_of(on_apps("random", [1] * 5) | on_apps("scout", factors))
    test = stats.ttest_1samp(np.log(factors), 0)
    row = results.standings.set_index("contender").loc["scout"]
    assert row["verdict"] == "better"
    assert list(row[["apps_low", "apps_high"]]) == approx(np.exp(test.confidence_interval()))
    assert (row["apps_p"], row["carries_over"]) == (approx(test.pvalue), False)
    assert "is 1.2 (0.88 to 1.7), and the lead is not shown to carry" in results.verdict.scope
    assert "1.2 (0.88 to 1.7)" in standings_table(results.verdict.compared[0]).rows[0]


def test_a_steady_lead_carries_over_but_not_from_the_settings_of_one_app(results_of):
    results = results_of(on_apps("random", [1] * 4) | on_apps("scout", [1.5, 1.6, 1.4, 1.55]))
    assert "should carry to apps like these" in results.verdict.scope
    one_app = replace(results, trials=results.trials.assign(app="maze"))
    assert "It does not cover other apps" in one_app.verdict.scope
    # Two apps that agree exactly have no spread, which is no proof.
    alike = results_of(on_apps("random", [1, 1]) | on_apps("scout", [2, 2]))
    assert "is not shown to carry" in alike.verdict.scope


@pytest.mark.parametrize(("width", "has_column"), [(70, False), (120, True)])
def test_a_narrow_terminal_gives_other_apps_only_in_words(
    results_of, capsys, monkeypatch, width, has_column
):
    monkeypatch.setattr(out, "_width", width)
    print_verdict(results_of(on_apps("random", [1, 1]) | on_apps("scout", [1.1, 1.05])))
    printed = capsys.readouterr().out
    assert ("other apps" in printed.splitlines()[1]) == has_column
    assert "With the app as the unit" in printed
