"""Searches a tool's keys for better values."""
