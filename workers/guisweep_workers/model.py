"""The types that a tool works with: screens, widgets, actions, steps and faults."""

from guisweep_workers.core.model import *  # noqa: F403
from guisweep_workers.core.requests import Document, Form, Reply, link_request  # noqa: F401
