"""The knowledge base: facts and names."""
