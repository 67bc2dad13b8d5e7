"""What ATS has learned of an app, as JSON, so that a later run can start from it."""

import json
from pathlib import Path
from typing import ClassVar, Self

from pydantic import BaseModel, ConfigDict, NonNegativeFloat, NonNegativeInt

from guisweep_workers.core.text_files import read_model
from guisweep_workers.tools.learning.arm import Arm
from guisweep_workers.tools.learning.experience import Experience, Stage

FORMAT = 1
MAX_ARMS = 5000  # of each table, the most tried, so that the file stays within what can be read
_MAX_KEY_LENGTH = 300
Table = dict[str, tuple[NonNegativeInt, NonNegativeFloat]]  # by key, the tries and their total


class StoredModel(BaseModel):
    """What each kind of action has paid and cost. What was seen is not kept, so it pays again."""

    model_config = ConfigDict(allow_inf_nan=False)

    OWNER: ClassVar[str] = "an ATS"

    format: int
    rewards: Table  # each key starts with the digit of its stage
    seconds: Table  # each total is of logarithms

    @classmethod
    def of(cls, experience: Experience) -> Self:
        rewards = {f"{stage:d}{key}": arm for (stage, key), arm in experience.rewards.items()}
        return cls(format=FORMAT, rewards=_table(rewards), seconds=_table(experience.times.arms))

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a model's file. Raises `ValueError` with a message for the user."""
        return read_model(path, cls, FORMAT, f"the tool/model.json of {cls.OWNER} trial")

    def restore(self, experience: Experience) -> None:
        stages = {f"{stage:d}": stage for stage in Stage}
        for key, (tries, total) in self.rewards.items():
            if key[:1] in stages:
                experience.rewards[stages[key[0]], key[1:]] = Arm(tries, min(total, tries))
        experience.times.arms.update({key: Arm(*own) for key, own in self.seconds.items()})

    def dump(self) -> str:
        return json.dumps(self.model_dump(mode="json"), ensure_ascii=False)


def _table(arms: dict[str, Arm]) -> Table:
    short = (key for key in arms if len(key) <= _MAX_KEY_LENGTH)
    kept = sorted(short, key=lambda key: -arms[key].tries)[:MAX_ARMS]
    return {key: (arms[key].tries, round(arms[key].total, 3)) for key in kept}
