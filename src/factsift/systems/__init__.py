"""All that learns or scores, and the saved model."""
