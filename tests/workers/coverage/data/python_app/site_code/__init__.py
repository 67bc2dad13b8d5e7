"""The code that is measured. Tests find a line by its comment."""
