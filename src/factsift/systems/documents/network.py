"""The pair table: a network that scores all ordered pairs of a window's entities together."""

from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, one_hot, pad

from factsift.core.arrays import Array, owners_of
from factsift.systems.documents.packing import CELL_FEATURES, ENTITY_FEATURES, FIRST_TYPE_TAG, TableBatch
from factsift.systems.networks.tensors import to_device_of

WIDTH, CHAIN_WIDTH, N_LAYERS = 64, 16, 2
_WORD_DROPOUT, _TOKEN_DROPOUT, _CELL_DROPOUT = 0.1, 0.3, 0.1
_WORD_LENGTH = 3.5  # the mean of the sentence stage's vectors
_DAMPING = 0.75  # of the sum of the words between two names: 1 would make it their mean
_ROW_STEP = 64  # torch builds and keeps a routine for each shape, so sizes are rounded up


class Noise:
    """Dropout whose masks are slices of one long mask, since drawing them would take a third of a step."""

    _LENGTH = 1 << 21

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._masks: dict[float, Tensor] = {}

    def __call__(self, values: Tensor, share: float) -> Tensor:
        mask, size = self._masks.get(share), values.numel()
        if mask is None or len(mask) < 2 * size:
            drawn = self._rng.random(max(self._LENGTH, 2 * size), np.float32) >= share
            mask = self._masks[share] = torch.from_numpy(drawn).to(values) / (1 - share)
        start = int(self._rng.integers(len(mask) - size))
        return values * mask[start : start + size].view(values.shape)

    def keeps(self, n: int, share: float) -> Array:
        return self._rng.random(n) >= share


class TableLayer(nn.Module):
    """Updates a cell from itself, its transpose, the maxima of its two entities' rows and columns, and
    `log1p(sum_k relu(A cell[i, k]) * relu(B cell[k, j]))`, by which two facts in a chain give a third."""

    def __init__(self) -> None:
        super().__init__()
        self.links = nn.Linear(WIDTH, 3 * CHAIN_WIDTH)
        self.sides = nn.Linear(2 * CHAIN_WIDTH, 2 * WIDTH)
        self.update = nn.Linear(2 * WIDTH + CHAIN_WIDTH, WIDTH)

    def forward(self, cells: Tensor, is_pair: Tensor) -> Tensor:
        """`cells` is `(b, n, n, width)`, and `is_pair` is `(b, n, n, 1)`."""
        cells = layer_norm(cells, [WIDTH])
        first, second, summary = (self.links(cells).relu_() * is_pair).chunk(3, -1)
        chains = (first.permute(0, 3, 1, 2) @ second.permute(0, 3, 1, 2)).log1p().permute(0, 2, 3, 1)
        head, tail = self.sides(torch.cat([summary.max(2)[0], summary.max(1)[0]], -1)).chunk(2, -1)
        own = self.update(torch.cat([cells, cells.transpose(1, 2), chains], -1))
        return (own + head[:, :, None] + tail[:, None]).relu_()


class PairTable(nn.Module):
    def __init__(self, word_width: int, n_types: int, n_relations: int, seed: int) -> None:
        """`n_relations` is without NA."""
        super().__init__()
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            self.words = nn.Linear(word_width, WIDTH)
            self.tags = nn.Linear(FIRST_TYPE_TAG + n_types, WIDTH, bias=False)
            nn.init.normal_(self.tags.weight, std=0.3)
            self.convolutions = nn.ModuleList(nn.Linear(5 * WIDTH, WIDTH) for _ in range(2))
            self.names = nn.Linear(WIDTH, WIDTH)
            self.entity_features = nn.Linear(ENTITY_FEATURES, WIDTH)
            self.entities = nn.Linear(WIDTH, 4 * WIDTH)
            self.mentions = nn.Linear(WIDTH, 2 * WIDTH)
            self.cell_features = nn.Linear(CELL_FEATURES, WIDTH)
            self.between = nn.Linear(WIDTH, WIDTH)
            self.layers = nn.ModuleList(TableLayer() for _ in range(N_LAYERS))
            self.output = nn.Linear(WIDTH, n_relations)

    def forward(self, batch: TableBatch, vectors: Tensor, cells: Array, noise: Noise | None = None) -> Tensor:
        """`(n_cells, n_relations)`: the logits of the chosen cells. `noise` is for training."""
        drop, on_device = noise or _keep, partial(to_device_of, tensor=vectors)
        b, n = batch.entities.shape
        tokens, mentions, entities = self._read(batch, vectors, noise)
        head, tail, one, other = self.entities(entities)[: b * n].view(b, n, 4, WIDTH).unbind(2)
        closest = self.mentions(mentions).index_select(0, on_device(batch.closest.ravel()))
        own, partner = closest.view(b, n, n, -1).chunk(2, -1)
        table = (
            self.cell_features(on_device(batch.cell_features).to(head.dtype)) + own + partner.transpose(1, 2)
        )
        table = torch.addcmul(table + head[:, :, None] + tail[:, None], one[:, :, None], other[:, None])
        own_cells, starts, ends = on_device(batch.stretches).T
        sums = pad(self.between(tokens).relu_().cumsum(0), (0, 0, 1, 0))
        stretches = sums.index_select(0, ends) - sums.index_select(0, starts)
        stretches = stretches / (ends - starts).unsqueeze(1) ** _DAMPING
        table = table.reshape(-1, WIDTH).index_add(0, own_cells, stretches).view(b, n, n, WIDTH)

        is_pair = on_device(batch.is_pair[..., None]).to(table.dtype)
        for layer in self.layers:
            table = table + drop(layer(table, is_pair), _CELL_DROPOUT)
        chosen = _rounded_up(table.view(-1, WIDTH).index_select(0, on_device(cells)))
        return self.output(drop(chosen, _CELL_DROPOUT))[: len(cells)]

    def hidden_matrices(self) -> list[Tensor]:
        outer = self.tags, self.output
        return [each.weight for each in self.modules() if isinstance(each, nn.Linear) and each not in outer]

    def _read(self, batch: TableBatch, vectors: Tensor, noise: Noise | None) -> tuple[Tensor, ...]:
        """A vector for each token, for each mention, and for each place of an entity."""
        drop, on_device = noise or _keep, partial(to_device_of, tensor=vectors)
        scale = np.full(len(batch.words), vectors.shape[1] ** 0.5 / _WORD_LENGTH, np.float32)
        scale *= noise.keeps(len(scale), _WORD_DROPOUT) if noise else 1
        words = vectors.index_select(0, on_device(batch.words)) * on_device(scale[:, None])
        tags = one_hot(on_device(batch.tags), self.tags.in_features).float()
        tokens = self.words(drop(words, _TOKEN_DROPOUT)) + self.tags(tags)
        is_token = on_device(batch.tags[:, None] > 0).to(tokens.dtype)
        tokens = spelt = tokens * is_token
        for dilation, convolution in enumerate(self.convolutions, 1):
            padded = pad(tokens, (0, 0, 2 * dilation, 2 * dilation))
            around = torch.cat([padded[i * dilation : i * dilation + len(tokens)] for i in range(5)], 1)
            tokens = torch.addcmul(tokens, drop(convolution(around).relu_(), _TOKEN_DROPOUT), is_token)
        inside = torch.cat([tokens, spelt], 1).index_select(0, on_device(batch.mention_tokens))
        mentions = _means(inside, owners_of(batch.mention_offsets), len(batch.mentions))
        entities = _means(mentions[: len(batch.mentions)], batch.mention_places, batch.entities.size)
        features = _rounded_up(on_device(batch.entity_features).flatten(0, 1).float())
        entities = (
            entities[:, :WIDTH] + self.names(entities[:, WIDTH:]).relu() + self.entity_features(features)
        )
        return tokens, mentions[:, :WIDTH], entities


def _keep(values: Tensor, share: float) -> Tensor:
    return values


def _means(rows: Tensor, owners: Array, n_owners: int) -> Tensor:
    """The mean of each owner's rows, and then rows of zeros."""
    weights = to_device_of(1 / np.bincount(owners)[owners, None], rows).to(rows.dtype)
    sums = rows.new_zeros(n_owners + -n_owners % _ROW_STEP, rows.shape[1])
    return sums.index_add(0, to_device_of(owners, rows), rows * weights)


def _rounded_up(rows: Tensor) -> Tensor:
    return pad(rows, (0, 0, 0, -len(rows) % _ROW_STEP))
