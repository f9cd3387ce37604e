"""The demo's made-up corpus and knowledge base."""
