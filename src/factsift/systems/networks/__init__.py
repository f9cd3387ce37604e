"""Encoders and selectors, one file each."""
