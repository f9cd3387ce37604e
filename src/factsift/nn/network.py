"""A word table, an encoder and a selector: a trained neural system."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from factsift.inputs.batch import Batch, Packer, chunks
from factsift.inputs.vocabulary import Vocabulary
from factsift.nn.encoders.base import Encoder
from factsift.nn.segments import Segments, beside
from factsift.nn.selectors.base import Selector
from factsift.progress import step
from factsift.records import Array, Dataset, Scores
from factsift.runtime import spread
from factsift.settings import Settings

_BATCH_ROWS, _POOLED_ROWS = 512, 16_384


class Network(nn.Module):
    table: Tensor

    def __init__(
        self,
        encoder: Encoder,
        selector: Selector,
        table: Tensor,
        vocabulary: Vocabulary,
        relations: list[str],
        settings: Settings,
    ) -> None:
        super().__init__()
        self.encoder, self.selector = encoder, selector
        self.vocabulary, self.relations, self.settings = vocabulary, relations, settings
        # No parameter: a dense optimiser step over the vocabulary would cost more than all the rest.
        self.register_buffer("table", table)

    def packer(self, dataset: Dataset) -> Packer:
        return Packer(dataset, self.vocabulary, self.settings)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        description = {
            "relations": self.relations,
            "settings": asdict(self.settings),
            "words": self.vocabulary.words,
        }
        return description, {name: weight.cpu().numpy() for name, weight in self.state_dict().items()}

    def copy_weights(self) -> dict[str, Tensor]:
        return {name: weight.clone() for name, weight in self.state_dict().items()}

    def word_vectors(self, batch: Batch) -> Tensor:
        return self.table.index_select(0, beside(batch.words, self.table))

    def encode(self, batch: Batch) -> Tensor:
        return self.encoder(batch, self.word_vectors(batch))

    def score(self, dataset: Dataset) -> Scores:
        return self.score_packed(self.packer(dataset))

    def score_packed(self, packer: Packer) -> Scores:
        offsets, n_relations = packer.dataset.pairs.offsets, len(self.relations)
        pairs = np.empty((len(offsets) - 1, n_relations), np.float32)
        rows = np.empty((offsets[-1], n_relations), np.float32)

        @torch.no_grad()
        def score_chunk(chunk: tuple[int, int]) -> None:
            first, last = chunk
            start, end = offsets[first], offsets[last]
            readings = self.read(packer, np.arange(start, end), self.selector.read)
            bags = Segments(offsets[first : last + 1] - start, readings)
            rows[start:end] = self.selector.score_rows(readings).cpu().numpy()
            pairs[first:last] = self.selector.score_bags(readings, bags).cpu().numpy()
            advance(end - start)

        with step("Scoring", len(rows)) as advance:
            size = min(_POOLED_ROWS, max(_BATCH_ROWS, len(rows) // 8 + 1))
            spread(score_chunk, list(chunks(offsets, size)))
        return Scores(pairs, rows)

    def read(self, packer: Packer, rows: Array, reader: Callable[[Tensor], Tensor] = Tensor.detach) -> Tensor:
        """`reader` of the rows' sentence vectors, batch by batch, without dropout or gradients."""
        self.eval()
        with torch.no_grad():
            batches = np.array_split(rows, -(-len(rows) // _BATCH_ROWS))
            return torch.cat([reader(self.encode(packer.pack(batch))) for batch in batches])
