"""Planners, and the domains that they are measured on."""
