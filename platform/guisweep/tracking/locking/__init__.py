"""Keeps each sweep to one launcher at a time."""
