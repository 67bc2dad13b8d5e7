"""Drivers show an app as screens and carry out actions on it."""
