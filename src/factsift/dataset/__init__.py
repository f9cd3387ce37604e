"""Pairs, the split, distant labels, and the stored dataset."""
