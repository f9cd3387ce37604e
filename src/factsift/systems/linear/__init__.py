"""The feature-based systems: `mintz`, `multir` and `mimlre`."""
