"""Launches sweeps: the command line, Ray scheduling and MLflow tracking."""
