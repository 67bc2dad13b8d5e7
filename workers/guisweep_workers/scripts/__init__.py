"""Scripts: lists of actions in one readable YAML format."""
