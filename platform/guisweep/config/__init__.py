"""From overrides and files to a checked list of trials."""
