"""Our PPO, which scores every choice with one pre-trained network."""

from pathlib import Path
from typing import Annotated, ClassVar, Self

from pydantic import Field, PositiveInt, model_validator

from guisweep_workers.core.settings import Probability
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.tools.policy_file import SHARED_NETWORK, Policy
from guisweep_workers.tools.policy_learning.base import BasePpo

PRETRAINED = Path(__file__).parent / "policy_learning" / "pretrained_policy.npz"


class Ppo(BasePpo):
    """PPO on the choices of an `AppModel`. Unlike that of `PaperPpo`, its policy fits any app."""

    REVISION: ClassVar[int] = 2
    NO_EFFECT: ClassVar = BasePpo.NO_EFFECT | {("masked", True): ("bit",)}

    n_steps: Annotated[int, Field(ge=2)] = 64
    batch_size: Annotated[int, Field(ge=2)] = 64
    n_epochs: PositiveInt = 4
    discount: Probability = 0.5
    gae_lambda: Probability = 0.7
    pretrained: bool = True  # it starts from the shipped weights, unless `policy` is given
    episode_steps: PositiveInt = 256  # steps between resets
    capacity: Annotated[int, Field(ge=2, le=96)] = 96  # the most choices in one observation
    addresses: bool = True  # links seen on other screens are choices too
    forms: bool = True  # it corrects the input of refused forms, and varies that of accepted ones
    requests: bool = True  # it also opens links and sends forms by bare requests
    coverage: bool = False  # new code is most of the reward
    restart: bool = False  # each episode restarts the app, and begins with an empty model
    dropout: Probability = 0.0  # the share of episodes that hide what each action is

    @model_validator(mode="after")
    def _fits_policy(self) -> Self:
        if self.policy:
            Policy.read(self.policy).require(SHARED_NETWORK)
        return self

    def switched_off_keys(self) -> dict[str, str]:
        return super().switched_off_keys() | ({"pretrained": "a policy"} if self.policy else {})

    def run(self, exploration: Exploration) -> None:
        from guisweep_workers.tools.policy_learning.choice_env import ChoiceEnv
        from guisweep_workers.tools.policy_learning.shared_policy import SharedPolicy

        start = Policy.read(self.policy or PRETRAINED) if self.pretrained else None
        keys = {key: value for key, value in self if key in ChoiceEnv.__dataclass_fields__}
        env = ChoiceEnv(exploration, **keys)
        weights = self._train(exploration, env, SharedPolicy, start, masks=True)
        exploration.save("policy.npz", Policy(SHARED_NETWORK, [], weights).dump())
