"""Drives web apps in a headless browser."""
