"""Finds Android's tools and devices, for the launcher. Importing it loads adb's libraries."""

from guisweep_workers.drivers.android import sdk
from guisweep_workers.drivers.android.device import describe_state, is_address
from guisweep_workers.drivers.android.sources import attached, check_named, states_of

__all__ = ["attached", "check_named", "describe_state", "is_address", "sdk", "states_of"]
