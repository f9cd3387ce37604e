"""The encoders of `sift` and `sift-deep`: what the sentence says and, apart, what the names suggest."""

from dataclasses import replace

import torch
from torch import Tensor

from factsift.inputs.batch import Background, Batch
from factsift.nn.encoders.cnn import PCNNEncoder
from factsift.nn.encoders.names import NameFeatures
from factsift.nn.encoders.transformer import TransformerEncoder
from factsift.settings import Settings


class _WithNames(PCNNEncoder):
    """Follows the vector of a PCNN, or of an encoder built on one, with the features of the names."""

    def __init__(self, settings: Settings, background: Background, *, word_attention: bool) -> None:
        super().__init__(settings, background, word_attention=word_attention)
        self.width += settings.name_width
        self.names = NameFeatures(settings, background)

    def forward(self, batch: Batch, words: Tensor) -> Tensor:
        return torch.cat([super().forward(batch, words), self.names.of(batch, words)], 1)


class SiftEncoder(_WithNames):
    """A PCNN that sees each name's type in its place, followed by the features of the names."""

    defaults = Settings(
        word_width=96,
        names="hidden",
        case_marks=True,
        corpus_vectors="counts",
        known_facts=True,
        dropout=0.35,
        word_dropout=0.05,
        adversarial_step=0.4,
        fewest_epochs=5,
        max_bag_size=16,
    )


class DeepEncoder(_WithNames, TransformerEncoder):
    """The transformer's vector, followed by the features of the names."""

    defaults = replace(TransformerEncoder.defaults, names="typed", corpus_vectors="counts", known_facts=True)
