"""From scores to a list: candidates, their evidence, and doubts."""
