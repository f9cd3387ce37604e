"""The verbs, one module each. `factsift` itself exports them."""
