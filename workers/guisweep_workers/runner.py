"""Runs one trial, as a plain function call."""

from contextlib import closing

from guisweep_workers.checks import web_spec
from guisweep_workers.events import Listener, Phase, Tagged
from guisweep_workers.exploration import Exploration, Tool
from guisweep_workers.loading import instantiate
from guisweep_workers.station import Station
from guisweep_workers.trial import Trial


def run_trial(trial: Trial, station: Station, listener: Listener) -> None:
    """Raises if the trial fails. What was measured until then has reached `listener`."""
    listener(Phase("starting"))
    tool: Tool = instantiate(trial.tool, "tool")
    if prepare := getattr(tool, "prepare", None):
        prepare()
    spec = web_spec(trial.app)
    with closing(station.open(trial.app, trial.browser)) as driver:
        exploration = Exploration(
            driver,
            trial.budget,
            listener,
            seed=trial.seed,
            noise=trial.noise,
            clickability=trial.clickability,
            inputs=spec and spec.inputs,
            planted=spec and spec.planted,
        )
        listener(Phase("exploring"))
        try:
            with exploration:
                tool.run(exploration)
        finally:
            tags = {**driver.tags(), "planted": " ".join(exploration.board.planted_fired())}
            for name, value in tags.items():
                if value:
                    listener(Tagged(name, value))
