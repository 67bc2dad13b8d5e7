"""People's own tests, read as data and matched to the driver's actions."""
