"""Runs tools and trials in this process."""

import json

from guisweep_workers.core.events import Artifact, Sampled, Stepped, Tagged
from guisweep_workers.core.trial import Budget
from guisweep_workers.referee.exploration import Exploration
from guisweep_workers.simulated.maze import Maze


class Record(list):
    """A listener that keeps every event."""

    def __call__(self, event):
        self.append(event)

    def of(self, kind):
        return [event for event in self if isinstance(event, kind)]

    def series(self, metric):
        return [sample.metrics[metric] for sample in self.of(Sampled) if metric in sample.metrics]

    @property
    def actions(self):
        return [step.action for step in self.of(Stepped)]

    @property
    def tags(self):
        return {tag.name: tag.value for tag in self.of(Tagged)}

    @property
    def files(self):
        return {artifact.path: artifact.data for artifact in self.of(Artifact)}

    @property
    def faults(self):
        return [
            json.loads(data) for path, data in self.files.items() if path.endswith("fault.json")
        ]


def explore(tool, driver=None, steps=300, **options):
    record = Record()
    with Exploration(driver or Maze(), Budget(steps), record, **options) as exploration:
        tool.run(exploration)
    return record
