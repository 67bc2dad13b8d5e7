"""Describes, installs, starts and stops the app under test."""
