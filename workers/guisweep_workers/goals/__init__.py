"""Turns a goal in words into a script, on the state graph that a sweep has learned."""
