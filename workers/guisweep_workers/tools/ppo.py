"""PPO with clickability as an observation (Sakai, Tahara, Ohsuga and Sei)."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from guisweep_workers.core.loading import find_path
from guisweep_workers.core.settings import Probability, Settings
from guisweep_workers.referee.exploration import BudgetSpent, Exploration
from guisweep_workers.tools.policy_file import Policy

if TYPE_CHECKING:
    from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

    from guisweep_workers.tools.gym_env import ExplorationEnv


class Ppo(Settings):
    """Stable-Baselines3's PPO. Torch loads late, so that checking these settings stays quick."""

    REVISION: ClassVar[int] = 1

    n_steps: Annotated[int, Field(ge=2)] = 128
    batch_size: Annotated[int, Field(ge=2)] = 64
    n_epochs: PositiveInt = 10
    learning_rate: PositiveFloat = 3e-4
    normalize_advantage: bool = True
    discount: Probability = 0.99
    episode_steps: PositiveInt = 64
    rewards: Annotated[tuple[float, ...], Field(min_length=1)] = (0.1, 0.2, 1.0)
    capacity: Annotated[int, Field(ge=2, le=100_000)] = 512
    dictionary: Literal["actions", "elements"] = "actions"
    bit: bool = True
    masked: bool = False
    policy: Path | None = None

    @field_validator("policy", mode="before")
    @classmethod
    def _found(cls, name: object) -> Path | None:
        return None if name is None else find_path(str(name))

    @model_validator(mode="after")
    def _fits_policy(self) -> Self:
        stored = Policy.read(self.policy).settings if self.policy else self._shape()
        if wanted := [f"tool.{k}={v}" for k, v in stored.items() if self._shape().get(k) != v]:
            raise ValueError(f"the policy was trained with {' '.join(wanted)}. Give that too.")
        return self

    def prepare(self) -> None:
        import sb3_contrib  # noqa: F401
        import torch

        # Actors share the machine, and more threads would make sums, and so runs, differ.
        torch.set_num_threads(1)
        # The first optimiser step imports seconds' worth of modules.
        torch.optim.Adam([torch.zeros(1, requires_grad=True)]).step()

    def run(self, exploration: Exploration) -> None:
        import torch
        from sb3_contrib import MaskablePPO
        from stable_baselines3 import PPO
        from stable_baselines3.common.logger import Logger

        from guisweep_workers.tools.gym_env import ExplorationEnv

        earlier = Policy.read(self.policy) if self.policy else None
        env = ExplorationEnv(
            exploration,
            self.capacity,
            self.episode_steps,
            self.rewards,
            dictionary=self.dictionary,
            bit=self.bit,
            keys=earlier.keys if earlier else (),
        )
        model = (MaskablePPO if self.masked else PPO)(
            "MlpPolicy",
            env,
            n_steps=self.n_steps,
            batch_size=self.batch_size,
            n_epochs=self.n_epochs,
            learning_rate=self.learning_rate,
            normalize_advantage=self.normalize_advantage,
            gamma=self.discount,
            seed=exploration.rng.getrandbits(31),
            device="cpu",
        )
        if earlier:
            model.policy.load_state_dict({k: torch.tensor(v) for k, v in earlier.weights.items()})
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

    def _shape(self) -> dict[str, Any]:
        return self.model_dump(include={"capacity", "dictionary", "bit"})

    def _finish(
        self,
        exploration: Exploration,
        model: "OnPolicyAlgorithm",
        env: "ExplorationEnv",
        updates: int,
    ) -> None:
        if not updates and not self.policy:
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
        weights = {name: tensor.numpy() for name, tensor in model.policy.state_dict().items()}
        exploration.save("policy.npz", Policy(self._shape(), list(env.slots), weights).dump())
