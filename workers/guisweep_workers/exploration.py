"""What a tool is given, and how its budget ends."""

from guisweep_workers.referee.exploration import BudgetSpent, Exploration, Tool

__all__ = ["BudgetSpent", "Exploration", "Tool"]
