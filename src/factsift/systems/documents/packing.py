"""Windows as the arrays of a batch: a line of tokens, and a square table of cells for each window."""

import zlib
from dataclasses import dataclass

import numpy as np

from factsift.core.arrays import Array, joined_keys, longest_first, offsets_of, owners_of, ranges, take_parts
from factsift.dataset.split import entity_keys, folds_between
from factsift.systems.documents.chunks import WindowChunk, entities_in, find_keys, pairs_within

REACH = 6
"""The network sees so many tokens on each side of a mention. The others are left out."""

# Each number falls in the bucket of the last edge that it reaches.
_GAPS = np.array([1, 2, 3, 4, 6, 9, 14, 22, 40, 80])
_SENTENCE_GAPS = np.array([1, 2, 3, 5, 8])
_COUNTS = np.array([1, 2, 3, 4, 6, 10])
CELL_FEATURES, ENTITY_FEATURES = 48, 24
FIRST_TYPE_TAG = 4
_TOKEN_STEP = 256  # torch builds and keeps a routine for each shape, so sizes are rounded up


@dataclass(frozen=True)
class TableBatch:
    """`b` windows with `n` places for entities each. A *cell* is a place in `(b, n, n)`, flattened."""

    words: Array  # (n_tokens,) into the chunk's words
    tags: Array  # (n_tokens,): 0 between windows, 1 outside mentions, 2 in a pronoun, 3 of a rare type
    mention_tokens: Array  # (n,) the tokens of each mention in turn
    mention_offsets: Array  # (n_mentions + 1,) into those
    mentions: Array  # (n_mentions,) into the chunk's mentions
    mention_places: Array  # (n_mentions,) into `(b, n)`, flattened
    entities: Array  # (b, n) in order of first mention, and -1 after the last
    entity_features: Array  # (b, n, ENTITY_FEATURES) bool
    is_pair: Array  # (b, n, n) bool: two entities that differ
    closest: Array  # (b, n, n): the mention of the row's entity that is closest to one of the column's
    cell_features: Array  # (b, n, n, CELL_FEATURES) bool
    stretches: Array  # (n, 3): a cell whose two mentions share a sentence, and the tokens between them
    folds: Array  # (b, n, n)
    bag_cells: Array  # (n_bags,) the cells whose pair has a bag
    bags: Array  # (n_bags,) into the chunk's bags
    facts: Array  # (n_facts, 2): a cell and its known relation, counted without NA
    trusted: Array  # (n, 2): the same, for the labels that are surely right, whether yes or no


class TablePacker:
    def __init__(self, chunk: WindowChunk, types: list[str], n_folds: int) -> None:
        self._chunk, self._n_folds, entities = chunk, n_folds, chunk.entities
        tags = {name: tag for tag, name in enumerate(types, FIRST_TYPE_TAG)}
        self._tags = np.array([tags.get(name, 3) for name in entities.types])
        self._keys = entity_keys(entities)
        self._sizes = np.diff(entities_in(chunk.windows, np.arange(len(chunk.windows)))[1])
        self._spellings = np.array([_spelling(name) for name in entities.names], np.uint64).reshape(-1, 2)
        self._facts, self._trusted = _FactIndex(chunk.facts), _FactIndex(chunk.trusted)

    def groups(self, n_cells: int) -> list[Array]:
        """Windows of like size, about so many cells to a group."""
        # The tokens of a window cost as much as some cells, however few entities it has.
        return list(longest_first(self._sizes * (self._sizes + 4), n_cells))

    def pack(self, chosen: Array) -> TableBatch:
        n = int(self._sizes[chosen].max())
        windows, shape = self._chunk.windows, (len(chosen), n, n)
        sentences, sentence_offsets = take_parts(windows.offsets, chosen)
        mentions, mention_offsets = take_parts(windows.mentions.offsets, sentences)
        tokens, token_offsets = take_parts(windows.sentences.offsets, sentences)
        sentence = owners_of(mention_offsets)
        window, entity = owners_of(sentence_offsets)[sentence], windows.mentions.entity[mentions]
        spans = windows.mentions.token_spans[mentions] + token_offsets[sentence, None]
        is_pronoun = windows.mentions.is_pronoun[mentions]

        places, firsts = _places_of(window, entity, n)
        entities = np.full(shape[:2], -1)
        entities.flat[places] = entity
        is_pair = (np.minimum(entities[:, :, None], entities[:, None]) >= 0) & ~np.eye(n, dtype=bool)
        cells = np.flatnonzero(is_pair)
        head, tail = entities.flat[cells // n], entities[cells // n**2, cells % n]

        # For each cell the closest two mentions: in the nearest sentences, and then by tokens.
        number = windows.places[sentences][sentence].astype(np.int64)
        one, other = pairs_within(mention_offsets[sentence_offsets])
        apart, gaps = abs(number[one] - number[other]), _gaps(spans, one, other)
        ranks = (apart.clip(max=255) << 16 | gaps.clip(0, 2**16 - 1)) << 32
        best, of_cell = np.full(is_pair.size, 2**62), places[one] * n + places[other] % n
        # Both orders of a pair break ties alike.
        np.minimum.at(best, of_cell, ranks | np.minimum(one, other) << 16 | np.maximum(one, other))
        earlier, later = best[cells] >> 16 & 0xFFFF, best[cells] & 0xFFFF
        is_forward = entity[earlier] == head
        closest = np.zeros(shape, np.int64)
        closest.flat[cells] = np.where(is_forward, earlier, later)

        words, beginnings = self._spellings.T
        cell_features = _one_hot(
            is_pair.size,
            cells,
            CELL_FEATURES,
            (_bucket(_GAPS, _gaps(spans, earlier, later)) * 2 + is_forward, 22),
            (_bucket(_SENTENCE_GAPS, number[later] - number[earlier]) * 2 + is_forward, 12),
            (_bucket(_COUNTS[:4], later - earlier - 1), 5),
            (np.bincount(of_cell[apart == 0], minlength=is_pair.size)[cells].clip(max=2), 3),
            ((words[head] & ~words[tail] == 0) * 2 + (words[tail] & ~words[head] == 0), 4),
            (beginnings[head] == beginnings[tail], 2),
        )
        entity_features = _one_hot(
            entities.size,
            places[firsts],
            ENTITY_FEATURES,
            (_bucket(_COUNTS, places[firsts] % n), 7),
            (_bucket(_COUNTS, np.bincount(places)[places[firsts]]), 7),
            (_bucket(_COUNTS, number[firsts]), 7),
        )
        folds, keys = np.full(shape, -1, np.int8), joined_keys(head, tail)
        folds.flat[cells] = folds_between(self._keys[head], self._keys[tail], self._n_folds)
        with_bag, bags = find_keys(self._chunk.bag_keys, keys)
        line = _token_line(
            windows.sentences.tokens[tokens],
            owners_of(token_offsets[sentence_offsets]),
            spans,
            np.where(is_pronoun, 2, self._tags[entity]),
        )
        inside, edges = line[2:]
        stretches = np.column_stack([cells, inside[edges[earlier + 1] - 1] + 1, inside[edges[later]]])
        has_stretch = (number[later] == number[earlier]) & (stretches[:, 2] > stretches[:, 1])
        return TableBatch(
            *line,
            mentions,
            places,
            entities,
            entity_features.reshape(*shape[:2], -1),
            is_pair,
            closest,
            cell_features.reshape(*shape, -1),
            stretches[has_stretch],
            folds,
            cells[with_bag],
            bags,
            self._facts.of_cells(cells, keys),
            self._trusted.of_cells(cells, keys),
        )


class _FactIndex:
    def __init__(self, facts: Array) -> None:
        keys = joined_keys(facts[:, 0], facts[:, 2])
        order = np.argsort(keys)
        self._keys, self._relations = keys[order], facts[order, 1] - 1

    def of_cells(self, cells: Array, keys: Array) -> Array:
        first = self._keys.searchsorted(keys)
        places, offsets = ranges(first, self._keys.searchsorted(keys, "right") - first)
        return np.column_stack([cells[owners_of(offsets)], self._relations[places]])


def _places_of(window: Array, entity: Array, n: int) -> tuple[Array, Array]:
    """Each mention's place in `(b, n)`, and the first mention of each place."""
    _, firsts, owners = np.unique(joined_keys(window, entity), return_index=True, return_inverse=True)
    in_order = np.sort(firsts)
    ranks = in_order.searchsorted(firsts)[owners]
    return window * n + ranks - offsets_of(np.bincount(window[in_order]))[window], in_order


def _token_line(words: Array, window: Array, spans: Array, tags: Array) -> tuple[Array, Array, Array, Array]:
    """The first four arrays of a batch. Gaps keep each window out of the next one's reach."""
    inside, offsets = ranges(spans[:, 0], spans[:, 1] - spans[:, 0])
    near = (inside[:, None] + np.arange(-REACH, REACH + 1)).clip(0, len(words) - 1)
    is_kept = np.zeros(len(words), bool)
    is_kept[near[window[near] == window[inside, None]]] = True
    places = np.cumsum(is_kept) - 1 + REACH * window
    line = np.zeros((2, -(-(places[-1] + 1) // _TOKEN_STEP) * _TOKEN_STEP), np.int64)
    line[0, places[is_kept]], line[1, places[is_kept]] = words[is_kept], 1
    line[1, places[inside]] = tags[owners_of(offsets)]
    return line[0], line[1], places[inside], offsets


def _gaps(spans: Array, one: Array, other: Array) -> Array:
    """The number of tokens between two mentions."""
    return np.maximum(spans[one, 0] - spans[other, 1], spans[other, 0] - spans[one, 1])


def _bucket(edges: Array, values: Array) -> Array:
    return edges.searchsorted(values, "right")


def _one_hot(n_rows: int, rows: Array, width: int, *features: tuple[Array, int]) -> Array:
    """Each feature is a value for each of `rows`, and how many values there are."""
    table, start = np.zeros((n_rows, width), bool), 0
    for values, n_values in features:
        table[rows, start + values] = True
        start += n_values
    return table


def _spelling(name: str) -> tuple[int, int]:
    """Two bits for each word, which show whether one name holds another, and a hash of the first letters."""
    bits, name = 0, name.casefold()
    for word in name.split():
        key = zlib.crc32(word.encode())
        bits |= 1 << key % 64 | 1 << key // 64 % 64
    return bits, zlib.crc32(name[:4].encode())
