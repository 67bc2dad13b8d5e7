"""The types and helpers that every other part of the workers uses."""
