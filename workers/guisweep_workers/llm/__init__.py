"""Language models, local or behind a server, through one interface."""
