"""The syntactic features of Mintz et al. (2009). Stored models rely on their exact wording."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from factsift.systems.linear.contexts import Contexts
from factsift.systems.linear.hashing import Occurrences, conjoin, hash_texts
from factsift.systems.linear.parsing import NO_GOVERNOR, Parse


def path_features(contexts: Contexts) -> Iterator[Occurrences]:
    """Each of a row's `describe_paths`, conjoined with both entity types."""
    keys = [
        hash_texts(describe_paths(contexts.parses[sentence], span))
        for sentence, span in zip(contexts.sentence, contexts.spans.tolist(), strict=True)
    ]
    if keys:
        rows = np.repeat(np.arange(len(keys)), [len(row_keys) for row_keys in keys])
        yield Occurrences(rows, conjoin("path", contexts.types[rows], np.concatenate(keys)))


def describe_paths(parse: Parse, span: Sequence[int]) -> list[str]:
    """The dependency path from head to tail, with each choice of one window node or none at either end.

    `<label` climbs to a governor and `>label` descends to a dependent: `<nsubj lives >prep in >pobj`.
    A window node is a neighbour of a mention that lies neither on the path nor in a mention.
    Departure: mentions in different trees are joined through their roots.
    """
    up = _ancestry(parse, parse.anchor(span[0], span[1]))
    down = _ancestry(parse, parse.anchor(span[2], span[3]))
    while up and down and up[-1] == down[-1]:
        top, _ = up.pop(), down.pop()  # the ancestries always share NO_GOVERNOR
    nodes = [*up, top, *reversed(down)]
    edges = [f"<{parse.labels[node]}" for node in up] + [f">{parse.labels[node]}" for node in reversed(down)]
    steps = edges[:1]
    for node, edge in zip(nodes[1:-1], edges[1:], strict=True):
        steps += [edge] if node == NO_GOVERNOR else [parse.words[node], edge]
    path = " ".join(steps)

    taken = {NO_GOVERNOR, *nodes, *range(span[0], span[1]), *range(span[2], span[3])}
    windows = (["", *_neighbours(parse, anchor, taken)] for anchor in (nodes[0], nodes[-1]))
    return [f"[{at_head}] {path} [{at_tail}]" for at_head, at_tail in product(*windows)]


def _ancestry(parse: Parse, token: int) -> list[int]:
    """The token, its governor, and so on up to NO_GOVERNOR."""
    chain = [token]
    while chain[-1] != NO_GOVERNOR:
        chain.append(parse.governors[chain[-1]])
    return chain


def _neighbours(parse: Parse, token: int, taken: set[int]) -> Iterator[str]:
    if parse.governors[token] not in taken:
        yield f"<{parse.labels[token]} {parse.words[parse.governors[token]]}"
    for dependent, governor in enumerate(parse.governors):
        if governor == token and dependent not in taken:
            yield f">{parse.labels[dependent]} {parse.words[dependent]}"
