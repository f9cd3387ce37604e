"""Numba kernels on raw arrays. Those with a gradient have a plain torch twin in `networks`."""
