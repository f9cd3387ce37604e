"""Encoders: a batch of sentences to one vector each."""
