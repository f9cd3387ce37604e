"""A word table, an encoder and a selector: a trained neural system."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from factsift.core.arrays import Array, runs_of
from factsift.core.progress import step
from factsift.core.records import Dataset, Scores
from factsift.core.threads import n_threads, parallel_map
from factsift.systems.batching.batch import Batch, InputTables, Packer
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.batching.link_counts import LinkCounts
from factsift.systems.networks.dropout import Dropout
from factsift.systems.networks.encoders.base import Encoder
from factsift.systems.networks.segments import Segments
from factsift.systems.networks.selectors.base import Selector
from factsift.systems.networks.tensors import to_device_of
from factsift.systems.settings import Settings

_GPU_TOKENS = 400_000  # in a batch, when scoring
# The fewest and the most rows whose bags are pooled at once.
_POOLED_ROWS = {"cpu": (512, 16_384), "cuda": (32_768, 32_768)}
_POOLED_SCORES = 1_000_000  # and the most rows times relations


class Network(nn.Module):
    table: Tensor

    def __init__(
        self,
        encoder: Encoder,
        selector: Selector,
        table: Tensor,
        input_tables: InputTables,
        relations: list[str],
        settings: Settings,
    ) -> None:
        super().__init__()
        self.encoder, self.selector = encoder, selector
        self.input_tables, self.relations, self.settings = input_tables, relations, settings
        # No parameter: a dense optimiser step over the vocabulary would cost more than all the rest.
        self.register_buffer("table", table)

    def packer(self, dataset: Dataset) -> Packer:
        return Packer(dataset, self.input_tables, self.settings)

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        vocabulary, facts, backbone = vars(self.input_tables).values()
        counts = LinkCounts.of(facts) if isinstance(facts, KnownFacts) else facts
        description = {
            "relations": self.relations,
            "settings": self.settings.describe(),
            "words": vocabulary.words,
            "tokenizer": vocabulary.tokenizer,
            "known_entities": counts and counts.ids,
            "backbone": backbone and vars(backbone),
        }
        arrays = {name: weight.cpu().numpy() for name, weight in self.state_dict().items()}
        return description, arrays | ({"link_counts": counts.counts} if counts else {})

    def with_graph(self, graph: KnownFacts | None) -> Network:
        """The same weights and counts of links, with the paths between entities taken from this graph."""
        if (facts := self.input_tables.facts) is None:
            return self
        counts = LinkCounts.of(facts) if isinstance(facts, KnownFacts) else facts
        network = copy(self)
        network.input_tables = replace(self.input_tables, facts=replace(counts, graph=graph))
        return network

    def copy_weights(self) -> dict[str, Tensor]:
        return {name: weight.clone() for name, weight in self.state_dict().items()}

    def seed_dropout(self, rng: np.random.Generator) -> None:
        for module in self.modules():
            if isinstance(module, Dropout):
                module.seed(int(rng.integers(2**62)))

    def table_rows(self, batch: Batch) -> Tensor:
        return self.table.index_select(0, to_device_of(batch.words, self.table))

    def word_vectors(self, batch: Batch) -> Tensor:
        return spell(batch, self.table_rows(batch))

    def encode(self, batch: Batch) -> Tensor:
        return self.encoder(batch, self.word_vectors(batch))

    def score(self, dataset: Dataset) -> Scores:
        return self.score_packed(self.packer(dataset))

    def score_packed(self, packer: Packer) -> Scores:
        offsets, n_relations = packer.dataset.pairs.offsets, len(self.relations)
        pairs = np.empty((len(offsets) - 1, n_relations), np.float32)
        rows = np.empty((offsets[-1], n_relations), np.float32)
        wording = np.empty_like(rows) if self.selector.judges_wording else None

        @torch.inference_mode()
        def score_chunk(chunk: slice) -> None:
            first, last = chunk.start, chunk.stop
            start, end = offsets[first], offsets[last]
            readings = self.read(packer, np.arange(start, end), self.selector.read)
            bags = Segments(offsets[first : last + 1] - start, readings)
            rows[start:end] = self.selector.score_rows(readings).cpu().numpy()
            if wording is not None:
                wording[start:end] = self.selector.score_wording(readings).cpu().numpy()
            pairs[first:last] = self.selector.score_bags(readings, bags).cpu().numpy()
            advance(end - start)

        with step("Scoring", len(rows)) as advance:
            fewest, most = _POOLED_ROWS[self.table.device.type]
            size = max(min(len(rows) // (2 * n_threads()) + 1, most, _POOLED_SCORES // n_relations), fewest)
            parallel_map(score_chunk, list(runs_of(offsets, size)))
        return Scores(pairs, rows, wording)

    def read(self, packer: Packer, rows: Array, reader: Callable[[Tensor], Tensor] = Tensor.detach) -> Tensor:
        """`reader` of the rows' sentence vectors, batch by batch, without dropout or gradients."""
        if self.training:
            self.eval()
        # The rows of a sentence share its words, and a transformer reads it once for all that a batch has.
        order = np.argsort(packer.dataset.rows.sentence[rows], kind="stable")
        with torch.no_grad():
            batches = packer.batches(
                rows[order], self.encoder.batch_tokens if self.table.is_cpu else _GPU_TOKENS
            )
            readings = torch.cat([reader(self.encode(packer.pack(batch))) for batch in batches])
        return readings.index_select(0, to_device_of(np.argsort(order), readings))


def spell(batch: Batch, table_rows: Tensor) -> Tensor:
    """The batch's word vectors, from its rows of the table."""
    if (spelling := batch.spelling) is None:
        return table_rows
    parts = table_rows.index_select(0, to_device_of(spelling.rows, table_rows))
    return Segments(spelling.offsets, parts).weighted_sum(parts, to_device_of(spelling.weights, parts))
