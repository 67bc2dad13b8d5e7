"""Draws the text and choices that go into fields."""
