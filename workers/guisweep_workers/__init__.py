"""What one trial does, as plain functions that need neither Ray nor MLflow."""

import guisweep_compat  # noqa: F401 - so that released names can still be imported
