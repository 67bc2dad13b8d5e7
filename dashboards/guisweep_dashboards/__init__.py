"""Turns tables of trials into statistics, figures and the report."""

import guisweep_compat  # noqa: F401 - so that released names can still be imported
