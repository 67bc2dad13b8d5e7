"""Turns tables of trials into statistics for people to read."""
