"""The tries of one trial with what each paid, which scout's priors are fitted to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from guisweep_workers.core.text_files import read_model

FORMAT = 1
MAX_SAMPLES = 2000  # the first of a trial
_FAULT = 2.0  # percent of a trial's gain
_MOST = 10.0  # so that no single step decides a weight
_TO_OPENER = 0.4


@dataclass(slots=True)
class Sample:
    """One try."""

    family: str
    features: dict[str, float]
    opener: NonNegativeInt | None  # the earlier sample that first showed its candidate
    code: NonNegativeInt = 0
    faults: NonNegativeInt = 0


class Samples(BaseModel):
    """The file `tool/samples.json`."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: int = FORMAT
    tries: list[Sample] = []

    @classmethod
    def read(cls, path: Path) -> Self:
        return read_model(path, cls, FORMAT, "the tool/samples.json of a scout trial")

    def worths(self) -> list[float]:
        """Return what each try gained, and a part of the best that it led to."""
        total = max(sum(sample.code for sample in self.tries), 1)
        worths, onward = [], dict[int | None, float]()
        for number, sample in reversed(list(enumerate(self.tries))):
            own = min(100 * sample.code / total + _FAULT * sample.faults, _MOST)
            worths.append(own + _TO_OPENER * onward.get(number, 0))
            onward[sample.opener] = max(onward.get(sample.opener, 0), worths[-1])
        return worths[::-1]
