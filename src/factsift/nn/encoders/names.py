"""What a pair suggests before its sentence is read."""

import torch
from torch import Tensor, nn

from factsift.inputs.batch import Background, Batch
from factsift.nn.dropout import Dropout
from factsift.nn.encoders.base import name_vectors
from factsift.nn.segments import beside
from factsift.settings import Settings


class NameFeatures(nn.Linear):
    """`(n_rows, name_width)`: one ReLU layer over both names, both types, and both entities' other facts."""

    def __init__(self, settings: Settings, background: Background) -> None:
        n_links = background.facts.width if background.facts else 0
        super().__init__(4 * settings.word_width + n_links, settings.name_width)
        self.link_dropout = Dropout(0.3)

    def of(self, batch: Batch, words: Tensor) -> Tensor:
        types = words.index_select(0, beside(batch.stand_in_ids.ravel(), words)).view(len(batch.cuts), -1)
        parts = [name_vectors(batch, words), types]
        if batch.links is not None:
            parts.append(self.link_dropout(beside(batch.links, words)))
        return self(torch.cat(parts, 1)).relu()
