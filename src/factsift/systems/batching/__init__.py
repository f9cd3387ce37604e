"""The vocabulary and the packed batch."""
