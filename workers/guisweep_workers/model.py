"""The types that a tool works with: screens, widgets, actions, steps and faults."""

from guisweep_workers.core.model import *  # noqa: F403
