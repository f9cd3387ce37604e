"""Distantly supervised relation extraction."""
