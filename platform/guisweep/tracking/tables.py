"""A stored sweep as the tidy table that the dashboards take."""

from typing import Any

import pandas as pd

from guisweep.tracking.manifest import Manifest, as_text
from guisweep.tracking.store import StoredSweep

_FIXED = ("tool", "app", "seed", "noise", "grid", "variant", "trial", "status", "reason", "run_id")


def trials_table(sweep: StoredSweep, manifest: Manifest | None = None) -> pd.DataFrame:
    """One row for each trial: what it is, every key that varies, its status and its last metrics.

    `manifest` narrows the rows to its trials. A key that a row's tool or app lacks is NaN there.
    """
    manifest = manifest or sweep.manifest
    factors = manifest.factors()
    order = {key: index for index, key in enumerate(manifest.variants)}
    rows: list[dict[str, Any]] = []
    for trial in sorted(manifest.trials, key=lambda trial: (order[trial.variant], trial.seed)):
        variant, run = manifest.variants[trial.variant], sweep.run_of(trial.key)
        label = f"{variant.label} set aside".strip() if variant.is_set_aside else variant.label
        fixed = (
            *(variant.tool, variant.app, trial.seed, variant.config["noise"], label),
            *(trial.variant, trial.key, sweep.status_of(trial.key).value),
            *((run.reason, run.id) if run else ("", "")),
        )
        rows.append(
            {
                **dict.fromkeys(_FIXED),
                **{name: as_text(value) for name, value in factors[trial.variant].items()},
                **(run.metrics if run else {}),
                **dict(zip(_FIXED, fixed, strict=True)),
            }
        )
    return pd.DataFrame(rows)


def factor_columns(manifest: Manifest) -> list[str]:
    """The columns of `trials_table` for keys that vary, other than tool, app, seed and noise."""
    names = (name for factors in manifest.factors().values() for name in factors)
    return [name for name in dict.fromkeys(names) if name != "noise"]
