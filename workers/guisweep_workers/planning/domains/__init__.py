"""Each module is one planning app."""
