"""Writes runs, metrics and artifacts to MLflow."""
