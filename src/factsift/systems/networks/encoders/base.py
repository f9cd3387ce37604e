"""What every encoder is."""

from typing import ClassVar

import torch
from torch import Tensor, nn

from factsift.systems.batching.batch import Batch
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.settings import Settings


class Encoder(nn.Module):
    """`forward(batch, words)` gives `(n_rows, width)`, where `words` holds the batch's word vectors.

    A subclass is made with `(settings, input_tables, word_attention=...)`. A row's vector depends on no
    other row. A token is its word vector joined with an embedding of its distance to the head and one
    of its distance to the tail (Yang, section 3.2).
    """

    defaults: ClassVar[Settings] = Settings()
    has_backbone: ClassVar[bool] = False
    batch_tokens: ClassVar[int] = 20_000  # when scoring on a CPU
    width: int

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self.token_width = settings.word_width + 2 * settings.position_width
        self.positions = nn.Parameter(
            torch.randn(2, 2 * settings.max_distance + 1, settings.position_width) / 2
        )

    def tokens(self, batch: Batch, words: Tensor) -> Tensor:
        """`(n_tokens, token_width)`."""
        tables, ids = (words, *self.positions), to_device_of(batch.ids, words).long().unbind(1)
        return torch.cat([table.index_select(0, rows) for table, rows in zip(tables, ids, strict=True)], 1)

    def word_weights(self, batch: Batch, words: Tensor) -> Tensor | None:
        """`(n_tokens,)`, if the encoder has word attention."""
        return None


def name_vectors(batch: Batch, words: Tensor) -> Tensor:
    """`(n_rows, 2 * word_width)`: the mean word vector of the head's mention, then of the tail's."""
    vectors = words.index_select(0, to_device_of(batch.name_ids, words))
    return Segments(batch.name_offsets, words).mean(vectors).view(len(batch.cuts), -1)
