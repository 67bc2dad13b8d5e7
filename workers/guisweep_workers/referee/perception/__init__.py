"""Says which widgets are clickable, as far as the tool gets to know."""
