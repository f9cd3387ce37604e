"""Comparing systems and searching settings."""
