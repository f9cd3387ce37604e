"""An invented corpus and knowledge base."""
