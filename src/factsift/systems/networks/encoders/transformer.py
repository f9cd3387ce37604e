"""The encoder over a pretrained transformer."""

from dataclasses import replace
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, layer_norm

from factsift.core.arrays import offsets_of, owners_of
from factsift.systems.batching.batch import Batch, InputTables
from factsift.systems.networks.backbone import build_backbone, read_pieces
from factsift.systems.networks.dropout import Dropout
from factsift.systems.networks.encoders.cnn import PCNNEncoder
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.settings import Settings

_PAIR_WIDTH = 512


class TransformerEncoder(PCNNEncoder):
    """The transformer reads a sentence once, with no marks for a pair, so all its pairs share that work.

    A word is the state of its first piece. A row's vector is a PCNN over those, which knows where the pair
    is, and a layer over the two mentions' mean states `h` and `t`: `gelu(W [h, t, h * t])`.
    """

    defaults = Settings(
        word_width=96, dropout=0.3, word_dropout=0.05, learning_rate=0.001, fewest_epochs=2, max_bag_size=4
    )
    has_backbone = True
    batch_tokens = 20_000

    def __init__(self, settings: Settings, input_tables: InputTables, *, word_attention: bool) -> None:
        super().__init__(settings, input_tables, word_attention=word_attention)
        assert input_tables.backbone is not None
        self.backbone = build_backbone(input_tables.backbone)
        self.piece_dropout = Dropout(settings.word_dropout)
        self.narrow = nn.Linear(self.backbone.config.hidden_size, settings.word_width)
        self.pair = nn.Linear(3 * self.backbone.config.hidden_size, _PAIR_WIDTH)
        self.width += _PAIR_WIDTH
        self._no_distance = settings.max_distance

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.backbone.eval()  # its own dropout is slow on a CPU. Whole pieces are dropped instead
        return self

    def forward(self, batch: Batch, words: Tensor) -> Tensor:
        batch, states = self._in_context(batch)
        is_named = (batch.ids[:, 1:] == self._no_distance).T
        mentions = []
        for own in is_named:
            sizes = np.bincount(owners_of(batch.offsets)[own], minlength=len(batch.cuts))
            inside = states.index_select(0, to_device_of(batch.ids[own, 0], states))
            mentions.append(Segments(offsets_of(sizes), states).mean(inside))
        pair = gelu(self.pair(torch.cat([*mentions, mentions[0] * mentions[1]], 1)))
        return torch.cat([super().forward(batch, self.narrow(states) / 2), pair], 1)

    def word_weights(self, batch: Batch, words: Tensor) -> Tensor | None:
        if self.query is None:
            return None
        batch, states = self._in_context(batch)
        return super().word_weights(batch, self.narrow(states) / 2)

    def _in_context(self, batch: Batch) -> tuple[Batch, Tensor]:
        """The states of all pieces, and the batch with those in place of its words."""
        assert batch.pieces is not None
        embedded = self.backbone.get_input_embeddings()(to_device_of(batch.pieces.ids, self.bias))
        embedded = embedded * self.piece_dropout(torch.ones_like(embedded[:, :1])).clamp(max=1)
        states = read_pieces(self.backbone, batch.pieces, embedded, self.training)
        ids = batch.ids.copy()
        ids[:, 0] = batch.pieces.of_tokens
        return replace(batch, ids=ids), layer_norm(states, states.shape[1:])
