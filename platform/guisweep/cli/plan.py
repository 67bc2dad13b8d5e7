"""`guisweep plan`."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from guisweep.cli.faults import file_name
from guisweep.cli.options import TrackingUri
from guisweep.cli.terminal import count, one_line, say
from guisweep_workers.errors import InputError

if TYPE_CHECKING:
    from guisweep_workers.planning.gui.planner import Leg
    from guisweep_workers.trial import Component

MAX_GOAL_LENGTH = 500


def plan(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A sweep that explored the app.")],
    goal: Annotated[str, typer.Option(metavar="TEXT", help="What a user should get done.")],
    overrides: Annotated[
        list[str] | None,
        typer.Argument(metavar="[OVERRIDE]...", help="app=NAME, llm=NAME or llm.KEY=VALUE."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where to write. Default: .guisweep/plans/NAME."),
    ] = None,
    seconds: Annotated[
        float, typer.Option(min=1, help="For trying plans on the app, for each part of the goal.")
    ] = 120,
    tracking_uri: TrackingUri = None,
) -> None:
    """Turn a goal in words into a script and a test. Exits 1 if no plan holds.

    \b
    guisweep plan first --goal "place an order"
    """
    from guisweep.atlases import read_atlas
    from guisweep.tracking.location import home_folder
    from guisweep.tracking.store import Store
    from guisweep_workers import checks
    from guisweep_workers.llm.settings import is_model

    if not any(map(str.isalpha, goal)) or len(goal) > MAX_GOAL_LENGTH:
        raise InputError(f"--goal takes words, up to {MAX_GOAL_LENGTH} characters.")
    app_name, llm = _choices(overrides or [])
    store = Store.existing(tracking_uri)
    app, atlas = read_atlas(store, store.sweep(name), app_name)
    checks.check_reachable(app)
    checks.install(app, say)
    if is_model(llm):
        checks.install_model(llm, say)
    say(f"Learning the ways to {count(len(atlas.edges), 'transition')} of {app.name}.")

    from guisweep_workers.drivers.web.driver import WebDriver
    from guisweep_workers.faults.export import WebTarget
    from guisweep_workers.planning.gui.export import export_plan, test_name
    from guisweep_workers.planning.gui.navigator import Navigator
    from guisweep_workers.planning.gui.planner import GuiPlanner
    from guisweep_workers.scripts.format import Script, dump_script
    from guisweep_workers.station import Station

    with closing(Station()) as station:
        model = station.language_model(llm) if is_model(llm) else None
        planner = GuiPlanner(atlas, Navigator(atlas), model)
        with closing(station.open(app, "chromium", measure=False)) as driver:
            say("Trying plans on the app.")
            legs = planner.plan(goal, driver, seconds)
            spec = checks.web_spec(app)
            assert isinstance(driver, WebDriver)
            assert spec
            target = WebTarget(spec, driver.doorkeeper.steps)
    _show(legs)
    stem = (out or home_folder() / "plans" / file_name(name)) / test_name(goal)
    script = Script(legs[-1].proof.steps, app.name, target.fixed_url)
    _write(stem.with_name(f"{stem.name.removeprefix('test_')}.yaml"), dump_script(script))
    _write(stem.with_suffix(".py"), export_plan(goal, legs, target))


def _choices(words: list[str]) -> "tuple[str | None, Component]":
    from guisweep.config.catalog import Catalog
    from guisweep.config.components import resolve_model
    from guisweep.config.overrides import parse_overrides, single_choices

    overrides = parse_overrides(words, Catalog())
    chosen = single_choices(overrides, "app", "llm", "llm.*")
    return chosen.get("app"), resolve_model(chosen.get("llm", "none"), overrides)


def _show(legs: "list[Leg]") -> None:
    done = 0
    for leg in legs:
        say(f"{leg.goal} (by {leg.source})", "bold")
        for number, step in enumerate(leg.proof.steps[done:], done + 1):
            say(f"{number:3}  {one_line(str(step))}")
        say(f"     expects {one_line(', '.join([leg.proof.after.url, *leg.signs]))}")
        done = len(leg.proof.steps)
    say("The plan holds on the app. Check that it is what you meant.")


def _write(file: Path, text: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    except OSError as error:
        raise InputError(f"cannot write {file}: {error.strerror}.") from None
    say(f"Wrote {file}")
