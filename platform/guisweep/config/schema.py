"""The keys of config.yaml, and what each accepts."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
    model_validator,
)

from guisweep_workers.core.errors import unknown
from guisweep_workers.core.settings import Probability, Settings
from guisweep_workers.core.trial import BROWSERS, SOURCES, Budget

MIN_SHRINK_SECONDS = 30.0
DEFAULT_SECONDS = 60.0
DEFAULT_PROBLEMS = 50
_DEFAULT_BUDGET = Budget(seconds=DEFAULT_SECONDS)
MAX_SEED = 2**32 - 1  # NumPy's limit


def _one_of(known: Iterable[str], what: str) -> AfterValidator:
    def check(name: str) -> str:
        if name not in known:
            raise ValueError(str(unknown(what, name, known)))
        return name

    return AfterValidator(check)


class Group(Settings):
    """A group of keys in config.yaml. Only a boolean key accepts true or false."""

    @field_validator("*", mode="before")
    @classmethod
    def _refuse_boolean(cls, value: Any, info: ValidationInfo) -> Any:
        # Pydantic would read `true` as 1.
        is_flag = cls.model_fields[str(info.field_name)].annotation in (bool, bool | None)
        if isinstance(value, bool) and not is_flag:
            raise ValueError("cannot be true or false.")
        return value


class BudgetSettings(Group):
    """The keys under `budget`."""

    steps: PositiveInt | None = None
    seconds: PositiveFloat | None = None

    def limits(self, default: Budget = _DEFAULT_BUDGET) -> Budget:
        return Budget(self.steps, self.seconds) if self.steps or self.seconds else default


class ShrinkSettings(Group):
    """The keys under `shrink`."""

    seconds: NonNegativeFloat | None = None
    minimize: bool = True

    def limit(self, budget: Budget) -> float:
        """Return the time for shrinking. A longer trial finds more faults, so it gets more."""
        if self.seconds is None:
            return max(budget.seconds or DEFAULT_SECONDS, MIN_SHRINK_SECONDS)
        return self.seconds


class TrialSettings(Group):
    """The keys that can be swept, apart from the tool, the app, the model and the seed."""

    noise: Probability
    clickability: Annotated[str, _one_of(SOURCES, "source")]
    classifier: str | None
    browser: Annotated[str, _one_of(BROWSERS, "browser")]
    screenshots: NonNegativeInt
    budget: BudgetSettings
    shrink: ShrinkSettings


class ClusterSettings(Group):
    """The keys under `cluster`."""

    address: str | None = None
    workers: Annotated[int, Field(gt=0, le=10_000)] | None = None
    cpus: PositiveFloat = 1
    memory_gb: NonNegativeFloat = 1.5
    resource: str | None = None
    devices: tuple[str, ...] = ()
    avd: str | None = None
    retries: Annotated[int, Field(ge=0, le=100)] = 2
    grace_seconds: PositiveFloat = 60
    patience_seconds: PositiveFloat = 900
    autoscale: bool = False
    pack_files: bool | None = None

    @field_validator("devices", mode="before")
    @classmethod
    def _are_serials(cls, given: Any) -> tuple[str, ...]:
        listed = given if isinstance(given, list | tuple) else [given]
        serials = [str(serial).strip() for serial in listed if serial is not None]
        if not all(re.fullmatch(r"[^\s'{}]+", serial) for serial in serials):
            raise ValueError("should be serials from `adb devices`, such as emulator-5554,R58M.")
        return tuple(dict.fromkeys(serials))

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.devices and self.avd:
            raise ValueError("give cluster.devices or cluster.avd, not both.")
        return self


class TrackingSettings(Group):
    """The keys under `tracking`."""

    uri: str | None = None


class SweepSettings(Group):
    """The keys that have one value for the whole sweep."""

    name: Annotated[str, Field(max_length=200)] | None = None
    baseline: str | None = None
    cluster: ClusterSettings
    tracking: TrackingSettings

    @field_validator("name")
    @classmethod
    def _is_printable(cls, name: str | None) -> str | None:
        if name is not None and not (name.strip() and name.isprintable()):
            raise ValueError("should be one line of text, such as name=first.")
        return name and name.strip()


class SearchSettings(Group):
    """The keys of `guisweep tune`."""

    candidates: Annotated[int, Field(gt=0, le=1000)]
    batch: Annotated[int, Field(gt=0, le=1000)]
    check_trials: Annotated[int, Field(gt=0, le=1000)]
    metric: str | None
    direction: Literal["maximize", "minimize"] | None
    seed: Annotated[int, Field(ge=0, le=10**9)]
    out: Annotated[str, Field(pattern=r"^\w[\w.-]{0,99}$")] | None
