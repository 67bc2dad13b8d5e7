"""Scout: takes the action that promises the most novelty for each second, wherever it was seen."""
