"""Gathers a sweep's faults across its trials, and writes them out."""
