"""The encoder of `sift`: what the sentence says, and apart from that, what the two names suggest."""

import torch
from torch import Tensor, nn

from factsift.inputs.batch import Batch
from factsift.nn.encoders.base import name_vectors
from factsift.nn.encoders.cnn import PCNNEncoder
from factsift.nn.segments import beside
from factsift.settings import Settings


class SiftEncoder(PCNNEncoder):
    """A PCNN vector, followed by `name_width` features of the names and their types.

    The PCNN sees each name's type in its place. The features are one ReLU layer over the two names' mean
    word vectors and the vectors of the two types.
    """

    defaults = Settings(names="hidden", word_dropout=0.1, max_bag_size=16)

    def __init__(self, settings: Settings, *, word_attention: bool) -> None:
        super().__init__(settings, word_attention=word_attention)
        self.width += settings.name_width
        self.names = nn.Linear(4 * settings.word_width, settings.name_width)

    def forward(self, batch: Batch, words: Tensor) -> Tensor:
        types = words.index_select(0, beside(batch.stand_in_ids.ravel(), words)).view(len(batch.cuts), -1)
        names = self.names(torch.cat([name_vectors(batch, words), types], 1)).relu()
        return torch.cat([super().forward(batch, words), names], 1)
