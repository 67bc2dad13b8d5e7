"""The rules by which an outside tool counts as stalled."""

import pytest

from guisweep_workers.tools.outside.stalls import Activity

BUDGET = 60
IDLE = "The tool did nothing to the app for most of the budget."
EXITING = "The tool kept exiting after fewer than 3 actions."


@pytest.mark.parametrize(
    ("action_times", "reason"),
    [
        ([], "The tool did nothing to the app."),
        ([1, 2, 3], IDLE),
        ([45, 46, 59], IDLE),
        ([1, 25, 50], IDLE),
        ([15, 30, 45], ""),  # slow, but steady
        ([*range(1, 36)], ""),
    ],
)
def test_long_pauses_must_fill_most_of_the_budget(action_times, reason):
    activity = Activity()
    for second in range(1, BUDGET + 1):
        activity.note_actions(sum(time <= second for time in action_times), second)
    assert activity.stall_reason(BUDGET) == reason


@pytest.mark.parametrize(
    ("runs", "has_exited", "reason"),
    [
        ([(5, 1)] * 12, True, EXITING),
        ([(5, 20)] * 12, True, ""),  # It crawls a small app to its end each time.
        ([(5, 1)] * 12, False, ""),  # guisweep restarted it.
        ([(5, 1)] * 3 + [(15, 20)] * 3, True, ""),
    ],
)
def test_early_exits_must_fill_most_of_the_budget(runs, has_exited, reason):
    activity, now = Activity(), 0
    for seconds, actions in runs:
        now += seconds
        activity.note_actions(activity.actions + actions, now)
        activity.note_end(now, has_exited=has_exited)
    assert activity.stall_reason(BUDGET) == reason
