"""PPO with clickability as an observation (Sakai, Tahara, Ohsuga and Sei)."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from guisweep_workers.core.loading import find_path
from guisweep_workers.core.settings import Probability, Settings
from guisweep_workers.referee.exploration import BudgetSpent, Exploration
from guisweep_workers.tools.policy_file import Policy

if TYPE_CHECKING:
    from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

    from guisweep_workers.tools.gym_env import ExplorationEnv
    from guisweep_workers.tools.learning.choice_env import ChoiceEnv

PRETRAINED = Path(__file__).parent / "learning" / "pretrained_policy.npz"
_SHARED = {"network": "shared"}
_ENV_KEYS = {"addresses", "forms", "traffic", "bit", "masked", "coverage", "restart", "dropout"}
_SB3_KEYS = {"n_steps", "batch_size", "n_epochs", "learning_rate", "normalize_advantage"}
_SB3_KEYS |= {"ent_coef", "clip_range", "gae_lambda", "vf_coef", "max_grad_norm", "target_kl"}


class Ppo(Settings):
    """Stable-Baselines3's PPO, with a slot for each action or one network for all actions.

    The defaults are those of the paper's slots. Torch loads late, so that checks stay quick.
    """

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
    ent_coef: NonNegativeFloat = 0.0
    clip_range: PositiveFloat = 0.2
    gae_lambda: Probability = 0.95
    vf_coef: NonNegativeFloat = 0.5
    max_grad_norm: PositiveFloat = 0.5
    target_kl: PositiveFloat | None = None
    learn: bool = True
    network: Literal["slots", "shared"] = "slots"
    # These apply to the shared network.
    pretrained: bool = False
    addresses: bool = False
    forms: bool = False
    traffic: bool = False
    coverage: bool = False
    restart: bool = False
    dropout: Probability = 0.0

    @field_validator("policy", mode="before")
    @classmethod
    def _found(cls, name: object) -> Path | None:
        return None if name is None else find_path(str(name))

    @model_validator(mode="after")
    def _fits_policy(self) -> Self:
        stored = Policy.read(self.policy).settings if self.policy else {}
        if stored == _SHARED:
            stored = _SHARED | {"dictionary": "actions"}
        if wanted := [f"tool.{k}={v}" for k, v in stored.items() if getattr(self, k, None) != v]:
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
        from stable_baselines3.common.logger import Logger

        earlier = Policy.read(self.policy) if self.policy else None
        # A policy of slots, and the paper's dictionary, have no use for the shared network.
        is_shared = self.network == "shared" and self.dictionary == "actions"
        is_shared &= earlier is None or earlier.settings == _SHARED
        if is_shared and self.pretrained:
            earlier = earlier or Policy.read(PRETRAINED)
        env = self._choice_env(exploration) if is_shared else self._slot_env(exploration, earlier)
        model = self._model(env, is_shared, exploration.rng.getrandbits(31))
        if earlier:
            model.policy.load_state_dict({k: torch.tensor(v) for k, v in earlier.weights.items()})
        model.set_logger(Logger(None, []))
        updates = 0
        try:
            if not self.learn:
                _evaluate(model, env, is_masked=is_shared or self.masked)
            for updates in range(sys.maxsize):
                exploration.log("updates", updates)
                model.learn(self.n_steps, reset_num_timesteps=False)
                for name in ("value_loss", "entropy_loss", "approx_kl"):
                    exploration.log(name, model.logger.name_to_value[f"train/{name}"])
        except BudgetSpent:
            if self.learn and not (updates or earlier):
                exploration.warn(
                    "ppo_updates",
                    f"PPO made no update, so it acted at random: the budget ended before its "
                    f"first {self.n_steps} steps. Raise the budget or lower tool.n_steps.",
                )
            self._save(exploration, model, env)

    def _slot_env(self, exploration: Exploration, earlier: Policy | None) -> "ExplorationEnv":
        from guisweep_workers.tools.gym_env import ExplorationEnv

        return ExplorationEnv(
            exploration,
            self.capacity,
            self.episode_steps,
            self.rewards,
            dictionary=self.dictionary,
            bit=self.bit,
            keys=earlier.keys if earlier else (),
        )

    def _choice_env(self, exploration: Exploration) -> "ChoiceEnv":
        from guisweep_workers.tools.learning.choice_env import ChoiceEnv

        keys = self.model_dump(include=_ENV_KEYS)
        return ChoiceEnv(exploration, self.capacity, self.episode_steps, **keys)

    def _model(
        self, env: "ExplorationEnv | ChoiceEnv", is_shared: bool, seed: int
    ) -> "OnPolicyAlgorithm":
        from sb3_contrib import MaskablePPO
        from stable_baselines3 import PPO

        from guisweep_workers.tools.learning.shared_policy import SharedPolicy

        keys = self.model_dump(include=_SB3_KEYS)
        keys.update(seed=seed, device="cpu")
        if is_shared:
            return MaskablePPO(SharedPolicy, env, gamma=self.discount, **keys)
        return (MaskablePPO if self.masked else PPO)("MlpPolicy", env, gamma=self.discount, **keys)

    def _save(
        self,
        exploration: Exploration,
        model: "OnPolicyAlgorithm",
        env: "ExplorationEnv | ChoiceEnv",
    ) -> None:
        from guisweep_workers.tools.gym_env import ExplorationEnv

        weights = {name: tensor.numpy() for name, tensor in model.policy.state_dict().items()}
        policy = Policy(_SHARED, [], weights)
        if isinstance(env, ExplorationEnv):
            shape = self.model_dump(include={"capacity", "dictionary", "bit"})
            policy = Policy(shape, list(env.slots), weights)
            if env.overflowed:
                exploration.warn(
                    "ppo_capacity",
                    f"PPO's dictionary was full at {self.capacity} actions, and it could not take "
                    f"those seen later. Raise tool.capacity.",
                )
        exploration.save("policy.npz", policy.dump())


def _evaluate(
    model: "OnPolicyAlgorithm", env: "ExplorationEnv | ChoiceEnv", *, is_masked: bool
) -> None:
    """Act on the policy as it is, until the budget ends."""
    import numpy as np

    while True:
        observation, has_ended = env.reset()[0], False
        while not has_ended:
            masks: dict[str, Any] = {"action_masks": env.action_masks()} if is_masked else {}
            action = np.int64(model.predict(observation, **masks)[0])
            observation, _, is_over, is_cut, _ = env.step(action)
            has_ended = is_over or is_cut
