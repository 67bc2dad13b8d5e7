"""Meters that say which of an app's code has run."""
