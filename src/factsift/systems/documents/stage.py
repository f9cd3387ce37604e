"""A trained document stage, and its scores for one chunk."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag

from factsift.core.arrays import Array
from factsift.core.records import StorableScorer
from factsift.core.threads import parallel_map
from factsift.systems.documents.chunks import WindowChunk
from factsift.systems.documents.network import PairTable
from factsift.systems.documents.packing import TableBatch, TablePacker
from factsift.systems.networks.cascade import Cascade
from factsift.systems.networks.network import Network
from factsift.systems.networks.tensors import to_device_of

_BATCH_CELLS = {"cpu": 4_096, "cuda": 65_536}
LOWEST = 0.005
"""A distant pair is dropped if no relation scores this, unless it has a known fact."""


@dataclass(frozen=True)
class DocumentStage:
    """Table `k` scores the pairs of fold `k`, whose labels it never saw.

    It reads words as the sentence stage's network for that fold does, so it has no word table of its own.
    """

    tables: list[PairTable]
    readers: list[Network]  # one for each fold
    types: list[str]  # of entities
    blend: list[float]  # the weights that join its scores with the sentence stage's

    def state(self) -> tuple[dict[str, Any], dict[str, Array]]:
        weights = torch.nn.ModuleList(self.tables).state_dict()
        arrays = {name: weight.cpu().numpy() for name, weight in weights.items()}
        return {"types": self.types, "blend": self.blend}, arrays

    @classmethod
    def from_state(
        cls, description: dict[str, Any], arrays: dict[str, Array], scorers: list[StorableScorer]
    ) -> DocumentStage:
        readers, types = readers_of(scorers), description["types"]
        tables = [new_table(readers[0], types, 0).eval() for _ in readers]
        weights = {name: torch.from_numpy(array) for name, array in arrays.items()}
        torch.nn.ModuleList(tables).load_state_dict(weights)
        return cls(tables, readers, types, list(map(float, description["blend"])))

    def score(self, chunk: WindowChunk) -> dict[str, Array]:
        """In the dataset's numbers, without NA: each bag's best scores in any window, and the promising
        distant pairs with their closest mentions, once for each window."""
        vectors = [word_vectors(reader, chunk) for reader in self.readers]
        packer = TablePacker(chunk, self.types, len(self.readers))
        n_cells = _BATCH_CELLS[vectors[0].device.type]

        def score_group(windows: Array) -> tuple[Array, ...]:
            batch = packer.pack(windows)
            scores = self._score_cells(batch, vectors)
            is_known, is_kept = np.zeros(len(scores), bool), batch.is_pair.flatten()
            is_known[batch.facts[:, 0]], is_kept[batch.bag_cells] = True, False
            is_kept &= is_known | (scores.max(1) >= LOWEST)
            closest = np.stack([batch.closest, batch.closest.swapaxes(1, 2)], -1).reshape(-1, 2)[is_kept]
            mentions = chunk.mentions[batch.mentions[closest]]
            return batch.bags, scores[batch.bag_cells], mentions, scores[is_kept], is_known[is_kept]

        found = parallel_map(score_group, packer.groups(n_cells))
        bags, scores, mentions, distant, is_known = map(np.concatenate, zip(*found, strict=True))
        best = np.zeros((len(chunk.bags), scores.shape[1]), np.float32)
        np.maximum.at(best, bags, scores)
        return {"bags": chunk.bags, "best": best, "mentions": mentions, "distant": distant, "known": is_known}

    @torch.inference_mode()
    def _score_cells(self, batch: TableBatch, vectors: list[Tensor]) -> Array:
        scores = np.zeros((batch.is_pair.size, self.tables[0].output.out_features), np.float32)
        for fold, table in enumerate(self.tables):
            cells = np.flatnonzero(batch.folds == fold)
            scores[cells] = table(batch, vectors[fold], cells).sigmoid().cpu().numpy()
        return scores


def readers_of(scorers: list[StorableScorer]) -> list[Network]:
    networks = [scorer.first if isinstance(scorer, Cascade) else scorer for scorer in scorers]
    return [network for network in networks if isinstance(network, Network)]


def new_table(reader: Network, types: list[str], seed: int) -> PairTable:
    return PairTable(reader.table.shape[1], len(types), len(reader.relations) - 1, seed)


def word_vectors(reader: Network, chunk: WindowChunk) -> Tensor:
    """`(n_words, width)`, for the chunk's words."""
    vocabulary, table = reader.input_tables.vocabulary, reader.table
    spelling = vocabulary.spell(chunk.windows.sentences.words, reader.settings.case_marks)
    rows, offsets = (to_device_of(each, table).long() for each in (spelling.rows, spelling.offsets[:-1]))
    weights = to_device_of(spelling.weights, table)
    return embedding_bag(rows, table, offsets, mode="sum", per_sample_weights=weights)[
        len(vocabulary.words) :
    ]
