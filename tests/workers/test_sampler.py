import pytest

from guisweep_workers.sampler import interval


@pytest.mark.parametrize(
    ("spent", "to_read", "expected"), [(0, 0.001, 1), (3600, 0.001, 36), (0, 0.1, 2), (0, 5, 4)]
)
def test_samples_grow_rarer_with_the_time_spent_and_with_their_cost(spent, to_read, expected):
    assert interval(spent, to_read) == expected
