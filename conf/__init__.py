"""The Hydra tree that ships with guisweep."""
