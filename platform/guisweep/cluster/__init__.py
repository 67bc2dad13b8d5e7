"""Runs trials on Ray actors."""
