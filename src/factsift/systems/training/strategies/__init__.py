"""Strategies: which bags the loop sees, and what it asks of them."""
