"""Fills in forms until the app takes them, for scout and the learners."""
