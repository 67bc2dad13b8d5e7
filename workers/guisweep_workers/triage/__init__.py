"""Tells faults apart, shrinks their scripts and exports them as tests."""
