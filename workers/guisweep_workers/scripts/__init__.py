"""Reads and writes scripts, and reads the tests that people have recorded."""
