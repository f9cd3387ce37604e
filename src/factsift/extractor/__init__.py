"""The trained model: using it, saving it and loading it."""
