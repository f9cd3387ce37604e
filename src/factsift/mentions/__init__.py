"""Sentences, and where the entities are in them."""
