"""Checkers: models that say whether a text states a claim, and the answers that they have given."""
