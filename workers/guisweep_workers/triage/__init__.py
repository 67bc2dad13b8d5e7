"""Replays each fault, shrinks its script, and writes its files."""
