"""Writes sweeps to MLflow, and reads them back."""
