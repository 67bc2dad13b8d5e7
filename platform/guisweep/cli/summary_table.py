"""The table of medians and ranges that `run` and `status` print for each app."""

from collections.abc import Mapping, Sequence

import pandas as pd
from rich.table import Table
from rich.text import Text

from guisweep.cli.terminal import new_table, out, plain, say
from guisweep.tracking.manifest import Manifest, StoredVariant, as_text
from guisweep_dashboards.measures import COVERAGE, GAIN, main_coverage
from guisweep_dashboards.settings import Setting, is_scored
from guisweep_dashboards.text_table import NOT_WORKING
from guisweep_dashboards.wording import shortened

_EPISODE = "train/mean_episode_reward"
_AGREEMENT = "clickability/agreement"
_PLANS = {"success": "success", "optimal": "optimal", "plan_length": "length", "llm_calls": "calls"}


def print_app_tables(
    trials: pd.DataFrame, manifest: Manifest, settings: Sequence[Setting] = ()
) -> None:
    """Print a table for each app, with a row for each variant. Only scored trials give numbers.

    Below the table come the tools that do not work on that app, which `settings` knows.
    """
    factors = manifest.factors()
    for app, app_trials in trials.groupby("app", sort=False):
        scored = app_trials[is_scored(app_trials)]
        measured = set(scored.dropna(axis="columns", how="all").columns)
        config = manifest.variants[app_trials["variant"].iloc[-1]].config
        coverage = main_coverage(measured, config["app"].get("main_coverage")).removeprefix(
            COVERAGE
        )
        columns = _columns(scored, measured, coverage)
        has_noise, rows = bool(app_trials["noise"].any()), []
        for key, group in app_trials.groupby("variant", sort=False):
            finished, values = (group["status"] == "finished").sum(), group[is_scored(group)]
            row = [_tool_cell(manifest.variants[str(key)], factors[str(key)])]
            row += [plain(as_text(float(group["noise"].iloc[0])))] * has_noise
            row.append(plain(finished if finished == len(group) else f"{finished}/{len(group)}"))
            metrics = values.reindex(columns=[*columns])
            rows.append(row + [_spread_cell(metrics[name]) for name in columns])
        legend = f"; coverage is % of {coverage}" if coverage else ""
        say()
        out.print(Text.assemble(plain(app, "bold"), plain(f"  median (range){legend}", "dim")))
        out.print(_fitted(["tool", *["noise"] * has_noise, "n", *columns.values()], rows))
        for setting in (setting for setting in settings if setting.app == app):
            for name, reason in setting.failures.items():
                say(f"{name} {NOT_WORKING} on {setting.title}: {shortened(reason)}", "yellow")


def _columns(scored: pd.DataFrame, measured: set[str], coverage: str) -> dict[str, str]:
    """Choose the metrics to show, each with its heading."""
    if "success" in measured:
        return _PLANS
    shown = measured | {"reward", "states", "faults"}
    if _EPISODE in measured and not scored.groupby("variant")[_EPISODE].count().all():
        shown.remove(_EPISODE)
    if _AGREEMENT in measured and scored[_AGREEMENT].min() == 1:
        shown.remove(_AGREEMENT)
    if "request_bugs" in measured and not scored["request_bugs"].any():
        shown.remove("request_bugs")
    headings = {"reward": "reward", "states": "states"}
    headings |= {f"{GAIN}{coverage}": "gain", f"{COVERAGE}{coverage}": "coverage"}
    headings |= {"faults": "faults", "planted_faults": "planted", "real_bugs": "known"}
    headings |= {"bugs": "bugs", "request_bugs": "by request"}
    headings |= {_EPISODE: "episode", _AGREEMENT: "agreement"}
    return {name: heading for name, heading in headings.items() if name in shown}


def _fitted(headings: Sequence[str], lines: Sequence[Sequence[Text]]) -> Table:
    """Make a table. If it is too wide for the terminal, each range goes below its median."""

    def widths(rows: Sequence[Sequence[Text]]) -> list[int]:
        columns = zip(map(plain, headings), *rows, strict=True)
        return [max(len(part) for c in cells for part in c.plain.split("\n")) for cells in columns]

    if sum(widths(lines)) + 2 * (len(headings) - 1) > out.width:
        lines = [[tool, *(Text("\n").join(c.split(" ")) for c in rest)] for tool, *rest in lines]
    table = new_table(*headings, right=1)
    for column, width in zip(table.columns[1:], widths(lines)[1:], strict=True):
        column.width, column.no_wrap = width, True
    for line in lines:
        table.add_row(*line)
    return table


def _tool_cell(variant: StoredVariant, factors: Mapping[str, object]) -> Text:
    label = f"{variant.label} set aside".strip() if variant.is_set_aside else variant.label
    settings = [f"[{label}]"] if label else []
    settings += [
        f"{k.removeprefix('tool.')}={as_text(v)}" for k, v in factors.items() if k != "noise"
    ]
    return Text("\n").join(
        [plain(variant.tool), *(plain(f" {setting}", "dim") for setting in settings)]
    )


def _spread_cell(values: "pd.Series[float]") -> Text:
    if values.isna().all():
        return plain("-", "dim")
    median, low, high = (
        f"{value:.0f}" if value >= 100 else f"{round(value, 1 if value >= 2 else 2):g}"
        for value in (values.median(), values.min(), values.max())
    )
    return Text.assemble(median, (f" ({low}-{high})" if low != high else "", "dim"))
