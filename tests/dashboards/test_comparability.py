import pandas as pd
import pytest

from guisweep_dashboards.comparability import unequal_machines


@pytest.mark.parametrize(
    ("trials", "is_unequal"),
    [
        ("shop a 0 x, shop b 0 x, wiki a 0 y, wiki b 0 y", False),  # a machine for each app
        ("shop a 0 x, shop b 0 x, shop a 1 y, shop b 1 y", False),  # one for each random seed
        ("shop a 0 x, shop b 0 y, shop a 1 y, shop b 1 x", True),
        ("shop a 0 x, shop b 1 y, wiki a 0 x, wiki b 0 x", True),
    ],
)
def test_machines_are_noted_only_if_they_differ_between_compared_trials(trials, is_unequal):
    columns = ["subject", "contender", "seed", "machine"]
    table = pd.DataFrame(map(str.split, trials.split(",")), columns=columns).assign(scored=True)
    warning = "On shop, the tools ran on different machines, which may affect time budgets."
    assert list(unequal_machines(table)) == [warning] * is_unequal
