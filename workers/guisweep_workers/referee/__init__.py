"""Spends the budget, scores each step, and decides what a tool gets to see."""
