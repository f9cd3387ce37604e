"""Where the entities are in a document."""
