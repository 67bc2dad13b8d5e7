"""Reads stored sweeps into the tables that the dashboards take, and stores their report."""
