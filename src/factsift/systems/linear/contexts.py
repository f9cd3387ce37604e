"""What features are made from: the rows of a dataset, with keys in place of its own word numbers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from factsift.core.arrays import Array, owners_of, take_parts
from factsift.core.records import Dataset
from factsift.systems.linear.hashing import conjoin, hash_texts
from factsift.systems.linear.parsing import Parse, parse_sentences


@dataclass(frozen=True)
class Contexts:
    """Each row's two mentions in their sentence. A sentence is held once, however many rows it has."""

    words: Array  # (n_tokens,) uint64: the word as written, with its tag if it was parsed
    lowered: Array  # (n_tokens,) uint64: the word in lower case
    offsets: Array  # (n_sentences + 1,), into the tokens
    parses: list[Parse]  # one for each sentence, or none without a parser
    sentence: Array  # (n_rows,)
    spans: Array  # (n_rows, 4): head start, head end, tail start, tail end, from the sentence's first token
    types: Array  # (n_rows,) uint64: the types of head and tail

    def __len__(self) -> int:
        return len(self.sentence)

    @property
    def head_first(self) -> Array:
        """`(n_rows,)` bool."""
        return self.spans[:, 0] <= self.spans[:, 2]

    def borders(self) -> tuple[Array, ...]:
        """Six `(n_rows,)` places among all tokens.

        The sentence's start, the first mention's start and end, the second's, and the sentence's end.
        """
        start, end = self.offsets[self.sentence], self.offsets[self.sentence + 1]
        in_text_order = np.where(self.head_first[:, None], self.spans, self.spans[:, [2, 3, 0, 1]])
        return start, *(start + in_text_order.T), end


def read_contexts(dataset: Dataset, *, parser: str | None, given_types: bool) -> Contexts:
    """An entity's type is the dataset's, if `given_types` and it has one; else the parser's, if any."""
    used, sentence = np.unique(dataset.rows.sentence, return_inverse=True)
    places, offsets = take_parts(dataset.sentences.offsets, used)
    tokens, vocabulary = dataset.sentences.tokens[places], dataset.sentences.words
    words = hash_texts(vocabulary)[tokens]
    lowered = hash_texts(word.lower() for word in vocabulary)[tokens]

    spans = dataset.rows.token_spans
    entities = np.column_stack([dataset.pairs.head, dataset.pairs.tail])[owners_of(dataset.pairs.offsets)]
    unknown = hash_texts([""])
    types = np.where(given_types, hash_texts(dataset.entities.types)[entities], unknown)

    parses = []
    if parser is not None:
        sentences = [[vocabulary[token] for token in tokens[start:end]] for start, end in pairwise(offsets)]
        parses = parse_sentences(parser, sentences)
        words = conjoin(words, hash_texts(tag for parse in parses for tag in parse.tags))
        recognized = hash_texts(
            parses[index].types[parses[index].anchor(*mention)]
            for index, span in zip(sentence, spans.tolist(), strict=True)
            for mention in (span[:2], span[2:])
        )
        types = np.where(types == unknown, recognized.reshape(-1, 2), types)
    return Contexts(words, lowered, offsets, parses, sentence, spans, conjoin(types[:, 0], types[:, 1]))
