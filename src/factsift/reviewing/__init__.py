"""A person's verdicts: which facts to ask about, reading the answers, and what follows from them."""
