"""The checker labels examples for the relations that have few known facts, or none."""
