"""PPO with clickability as an observation (Sakai, Tahara, Ohsuga and Sei)."""

import io
import json
import sys
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, PositiveFloat, PositiveInt

from guisweep_workers.exploration import BudgetSpent, Exploration
from guisweep_workers.scripts.format import FORMAT, dump_steps
from guisweep_workers.settings import Probability, Settings

if TYPE_CHECKING:
    from stable_baselines3 import PPO

    from guisweep_workers.tools.gym_env import ExplorationEnv


class Ppo(Settings):
    """Stable-Baselines3's PPO. Torch loads late, so that checking these settings stays quick."""

    n_steps: Annotated[int, Field(ge=2)] = 128
    batch_size: Annotated[int, Field(ge=2)] = 64
    n_epochs: PositiveInt = 10
    learning_rate: PositiveFloat = 3e-4
    discount: Probability = 0.99
    episode_steps: PositiveInt = 64
    rewards: Annotated[tuple[float, ...], Field(min_length=1)] = (0.1, 0.2, 1.0)
    capacity: Annotated[int, Field(ge=2, le=100_000)] = 512

    def prepare(self) -> None:
        import stable_baselines3  # noqa: F401
        import torch

        # Actors share the machine, and more threads would make sums, and so runs, differ.
        torch.set_num_threads(1)
        # The first optimiser step imports seconds' worth of modules.
        torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()

    def run(self, exploration: Exploration) -> None:
        from stable_baselines3 import PPO
        from stable_baselines3.common.logger import Logger

        from guisweep_workers.tools.gym_env import ExplorationEnv

        env = ExplorationEnv(exploration, self.capacity, self.episode_steps, self.rewards)
        model = PPO(
            "MlpPolicy",
            env,
            n_steps=self.n_steps,
            batch_size=self.batch_size,
            n_epochs=self.n_epochs,
            learning_rate=self.learning_rate,
            gamma=self.discount,
            seed=exploration.rng.getrandbits(31),
            device="cpu",
        )
        model.set_logger(Logger(None, []))
        updates = 0
        try:
            for updates in range(sys.maxsize):
                exploration.log("updates", updates)
                model.learn(self.n_steps, reset_num_timesteps=False)
                for name in ("value_loss", "entropy_loss", "approx_kl"):
                    exploration.log(name, model.logger.name_to_value[f"train/{name}"])
        except BudgetSpent:
            self._finish(exploration, model, env, updates)

    def _finish(
        self, exploration: Exploration, model: "PPO", env: "ExplorationEnv", updates: int
    ) -> None:
        if not updates:
            exploration.warn(
                "ppo_updates",
                f"PPO made no update, so it acted at random: the budget ended before its first "
                f"{self.n_steps} steps. Raise the budget or lower tool.n_steps.",
            )
        if env.overflowed:
            exploration.warn(
                "ppo_capacity",
                f"PPO's dictionary was full at {self.capacity} actions, and it could not take "
                f"those seen later. Raise tool.capacity.",
            )
        archive = io.BytesIO()
        model.save(archive)
        exploration.save("model.zip", archive.getvalue())
        dictionary = {"format": FORMAT, "actions": dump_steps(env.dictionary)}
        exploration.save("dictionary.json", json.dumps(dictionary, indent=1))
