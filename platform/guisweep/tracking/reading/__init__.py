"""Reads sweeps and their runs from MLflow."""
