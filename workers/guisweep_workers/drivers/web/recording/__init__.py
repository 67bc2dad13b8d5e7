"""Turns recorded input, from a person, a program or from a test file, into actions."""
