"""A user's tool that takes orders through files in its node's temporary folder."""

import os
import tempfile
import time
from pathlib import Path

from guisweep_workers.referee.exploration import Exploration


class Puppet:
    def __init__(self, token: str) -> None:
        self.token = token

    def run(self, exploration: Exploration) -> None:
        folder = Path(tempfile.gettempdir())
        pulse, orders = folder / "pulse", folder / "orders"
        screen, hurried = exploration.reset(), False
        while exploration.has_budget:
            screen = exploration.step(exploration.rng.choice(screen.actions)).screen
            pulse.write_text(f"{os.getpid()} {exploration.steps}")
            order = orders.read_text() if orders.exists() else ""
            if order in ("raise", "hang", "finish"):
                orders.unlink()
            if order == "raise":
                raise RuntimeError(f"told to raise, with {self.token}")
            if order == "hang":
                time.sleep(3600)
            hurried = hurried or order in ("finish", "finish all")
            time.sleep(0 if hurried else 0.7)
