"""Says which widgets are clickable, as far as the tool gets to know."""

from guisweep_workers.perception.perception import Perception
from guisweep_workers.perception.sources import SOURCES

__all__ = ["SOURCES", "Perception"]
