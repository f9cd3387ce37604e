"""Ranked facts and their evidence."""
