"""Scout: takes whatever promises the most news for each second, wherever it was seen."""
