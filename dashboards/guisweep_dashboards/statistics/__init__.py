"""Plain functions over arrays of numbers."""
