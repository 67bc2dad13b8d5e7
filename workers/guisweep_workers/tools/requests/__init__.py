"""Explores a web app by bare requests, between the steps that a tool takes in the browser."""
