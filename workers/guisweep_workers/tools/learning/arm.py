"""A bandit's arm."""

from dataclasses import dataclass


@dataclass(slots=True)
class Arm:
    """What some tries have added up to."""

    tries: int = 0
    total: float = 0.0

    def add(self, amount: float) -> None:
        self.tries += 1
        self.total += amount

    def mean(self, prior: float, prior_tries: float) -> float:
        return (prior * prior_tries + self.total) / (prior_tries + self.tries)
