"""Metrics over plain arrays."""
