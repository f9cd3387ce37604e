"""Selectors: the sentence vectors of a bag to relation scores."""
