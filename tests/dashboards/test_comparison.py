import pandas as pd

from guisweep_dashboards.comparison import Spread, compare, main_coverage


def table(*rows):
    common = {"app": "shop", "tool": "ats", "noise": 0.0, "status": "finished"}
    return pd.DataFrame([common | row for row in rows])


def test_median_and_range():
    (row,) = compare(table({"states": 9}, {"states": 1}, {"states": 2}))
    assert row.measures == {"states": Spread(median=2, low=1, high=9, count=3)}


def test_a_failed_trial_and_a_missing_measure_are_not_zero():
    trials = table(
        {"states": 4, "coverage/python": 50},
        {"states": 6},
        {"states": 0, "faults": 0, "status": "failed"},
    )
    (row,) = compare(trials)
    assert (row.finished, row.planned) == (2, 3)
    assert row.measures == {"states": Spread(5, 4, 6, 2), "coverage/python": Spread(50, 50, 50, 1)}


def test_trials_that_differ_in_a_factor_or_variant_are_not_pooled():
    trials = table(
        {"states": 1, "tool.k": "1", "variant": "a"},
        {"states": 2, "tool.k": "2", "variant": "a"},
        {"states": 3, "tool.k": "2", "variant": "b"},
        {"states": 4, "tool": "random", "variant": "a"},
    )
    found = [(row.factors, row.measures["states"].median) for row in compare(trials, ["tool.k"])]
    assert found == [({"tool.k": "1"}, 1), ({"tool.k": "2"}, 2), ({"tool.k": "2"}, 3), ({}, 4)]


def test_the_servers_coverage_is_the_main_one():
    both = table({"coverage/javascript": 1, "coverage/python": 2})
    assert main_coverage(compare(both)) == "coverage/python"
    assert main_coverage(compare(table({"states": 1}))) is None
