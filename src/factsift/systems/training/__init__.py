"""One training loop and its strategies."""
