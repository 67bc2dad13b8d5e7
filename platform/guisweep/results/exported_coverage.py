"""Packs the trials' covered code for an export: one bitmap each, over the union of all of them."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import compress, islice
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, PositiveInt, model_validator


class ExportedFile(BaseModel):
    """One file's size, and the units of it (lines or methods) that any trial ran."""

    total: int
    units: list[str] = []
    # How much of each unit ran, unless always 1. A unit is listed once for each of its weights.
    weights: list[PositiveInt] = []

    @model_validator(mode="after")
    def _has_all_weights(self) -> Self:
        if self.weights and len(self.weights) != len(self.units):
            raise ValueError("the units and their weights differ in number")
        return self


class ExportedCoverage(BaseModel):
    """One app's coverage by one measure."""

    files: dict[str, ExportedFile]
    # By run, in hexadecimal: one bit for each unit of `files`, in order. Format 1 had none.
    runs: dict[str, str] = {}

    @model_validator(mode="after")
    def _has_whole_bitmaps(self) -> Self:
        size = (sum(len(file.units) for file in self.files.values()) + 7) // 8
        if any(len(bytes.fromhex(bitmap)) != size for bitmap in self.runs.values()):
            raise ValueError("a bitmap does not have one bit for each unit")
        return self

    def record(self, run_id: str) -> dict[str, Any]:
        """Rebuild a run's coverage file. Without a bitmap, its files have only their sizes."""
        files: dict[str, Any] = {name: {"total": file.total} for name, file in self.files.items()}
        if run_id in self.runs:
            packed = np.frombuffer(bytes.fromhex(self.runs[run_id]), np.uint8)
            bits = iter(np.unpackbits(packed).tolist())
            for name, file in self.files.items():
                units = zip(file.units, file.weights or [1] * len(file.units), strict=True)
                files[name]["hit"] = dict(compress(units, list(islice(bits, len(file.units)))))
        return {"files": files}


def has_units(record: Mapping[str, Any]) -> bool:
    """Say whether a coverage file lists what ran. One from an export of format 1 does not."""
    return all("hit" in content for content in record["files"].values())


class CoveragePacker:
    """Collects the coverage files of one app and measure, holding each unit only once."""

    def __init__(self) -> None:
        self._totals: dict[str, int] = {}
        self._numbers = defaultdict[str, dict[tuple[str, int], int]](dict)  # by file
        self._count = 0
        self._runs: dict[str, np.ndarray] = {}  # the numbers of each run's units

    def add(self, run_id: str, record: Mapping[str, Any]) -> None:
        ran = []
        for name, content in record["files"].items():
            self._totals[name] = max(self._totals.get(name, 0), content["total"])
            numbers = self._numbers[name]
            for unit in content.get("hit", {}).items():
                if unit not in numbers:
                    numbers[unit] = self._count
                    self._count += 1
                ran.append(numbers[unit])
        if has_units(record):
            self._runs[run_id] = np.array(ran, np.int32)

    def packed(self) -> ExportedCoverage:
        files, order = {}, list[int]()
        for name, total in sorted(self._totals.items()):
            # In numeric order, adjacent lines usually have the same bit, which compresses well.
            units = sorted(self._numbers[name], key=lambda unit: (len(unit[0]), unit))
            order += map(self._numbers[name].__getitem__, units)
            weights = [weight for _, weight in units]
            files[name] = ExportedFile(
                total=total,
                units=[unit for unit, _ in units],
                weights=weights if set(weights) - {1} else [],
            )
        runs = {
            run_id: np.packbits(np.isin(order, ran)).tobytes().hex()
            for run_id, ran in self._runs.items()
        }
        return ExportedCoverage(files=files, runs=runs)
