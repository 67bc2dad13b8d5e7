"""The tries of one trial with what each paid, which scout's priors are fitted to."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, NonNegativeInt

from guisweep_workers.core.text_files import read_model

FORMAT = 1
MAX_SAMPLES = 2000  # the first of a trial
_FAULT = 2.0  # percent of a trial's gain
_MOST = 0.04  # of a trial's gain for one try, so that none decides a weight
_TO_OPENER = 0.35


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
        """Return what each try gained, and a part of all that it led to."""
        codes = [float(sample.code) for sample in self.tries]
        for _ in range(5):  # Each cut lowers the total.
            most = _MOST * sum(codes)
            codes = [min(code, most) for code in codes]
        total = sum(codes) or 1
        worths, onward = [], defaultdict[int | None, float](float)
        for number, sample in reversed(list(enumerate(self.tries))):
            own = 100 * codes[number] / total + _FAULT * min(sample.faults, 1)
            worths.append(own + min(_TO_OPENER * onward[number], 100 * _MOST))
            onward[sample.opener] += worths[-1]
        return worths[::-1]
