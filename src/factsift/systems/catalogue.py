"""The neural systems by name. To add one, write its module and enter it in a table here."""

from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

import numpy as np
import torch

from factsift.core.arrays import Array
from factsift.core.errors import SettingsError
from factsift.core.records import Dataset, Vectors
from factsift.systems.batching.batch import InputTables
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.batching.vocabulary import start_words
from factsift.systems.networks.backbone import fetch_backbone
from factsift.systems.networks.encoders.base import Encoder
from factsift.systems.networks.encoders.cnn import CNNEncoder, PCNNEncoder
from factsift.systems.networks.encoders.rnn import BiGRUEncoder, BLSTMEncoder
from factsift.systems.networks.encoders.sift import DeepEncoder, SiftEncoder
from factsift.systems.networks.encoders.transformer import TransformerEncoder
from factsift.systems.networks.network import Network
from factsift.systems.networks.selectors.att import AttentionSelector
from factsift.systems.networks.selectors.avg import AverageSelector
from factsift.systems.networks.selectors.base import Selector
from factsift.systems.networks.selectors.c2sa import CrossBagDotSelector, CrossBagSelector
from factsift.systems.networks.selectors.crsa import CrossRelationSelector
from factsift.systems.networks.selectors.one import OneSelector
from factsift.systems.networks.selectors.sift import SiftSelector
from factsift.systems.settings import Settings
from factsift.systems.training.strategies.base import Strategy
from factsift.systems.training.strategies.pairs import PairStrategy
from factsift.systems.training.strategies.reinforcement import ReinforcementStrategy
from factsift.systems.training.strategies.soft_labels import SoftLabelStrategy
from factsift.systems.training.strategies.superbags import SuperbagStrategy

PRETRAINED = "pretrained"
_SEEDING = Lock()  # layers draw their first weights from a generator that all threads share


@dataclass(frozen=True)
class Method:
    selector: type[Selector]
    strategy: type[Strategy] = Strategy
    word_attention: tuple[type[Encoder], ...] = ()  # the kinds of encoder that get it


@dataclass(frozen=True)
class NeuralSystem:
    encoder: Any  # a subclass of Encoder
    method: Method
    vectors: str | None = None  # those that it starts from by default
    first_pass: str | None = None  # the system whose candidates it judges again

    def start(self, dataset: Dataset, vectors: Vectors | None, settings: Settings, seed: int) -> Network:
        """An untrained network for this data, with whatever is pretrained in place."""
        vocabulary, table = start_words(dataset, vectors, settings, np.random.default_rng(seed))
        backbone, weights = fetch_backbone(settings.backbone) if self.encoder.has_backbone else (None, {})
        if backbone and settings.max_length > (longest := backbone.max_pieces - 4):
            raise SettingsError(f"With this backbone the setting max_length must be {longest} or less.")
        input_tables = InputTables(
            vocabulary, KnownFacts.of(dataset) if settings.known_facts else None, backbone
        )
        network = self.build(
            input_tables, table, dataset.relations, replace(settings, word_width=table.shape[1]), seed
        )
        if backbone:
            network.get_submodule("encoder.backbone").load_state_dict(weights)
        return network

    def build(
        self, input_tables: InputTables, table: Array, relations: list[str], settings: Settings, seed: int
    ) -> Network:
        attends = issubclass(self.encoder, self.method.word_attention)
        with _SEEDING, torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            encoder = self.encoder(settings, input_tables, word_attention=attends)
            selector = self.method.selector(encoder.width, len(relations), settings)
        return Network(encoder, selector, torch.from_numpy(table), input_tables, relations, settings)


ENCODERS: dict[str, type[Encoder]] = {
    "cnn": CNNEncoder,
    "pcnn": PCNNEncoder,
    "bigru": BiGRUEncoder,
    "blstm": BLSTMEncoder,
    "transformer": TransformerEncoder,
}

# Yuan's recurrent systems keep the word attention of blstm+2att.
_RECURRENT = (BiGRUEncoder, BLSTMEncoder)

METHODS: dict[str, Method] = {
    "one": Method(OneSelector),
    "avg": Method(AverageSelector),
    "att": Method(AttentionSelector),
    "2att": Method(AttentionSelector, word_attention=(Encoder,)),
    "crsa": Method(CrossRelationSelector, word_attention=_RECURRENT),
    "c2sa": Method(CrossBagSelector, SuperbagStrategy, _RECURRENT),
    "c2sa-dot": Method(CrossBagDotSelector, SuperbagStrategy, _RECURRENT),
    "att+softlabel": Method(AttentionSelector, SoftLabelStrategy),
    "att+rl": Method(AttentionSelector, ReinforcementStrategy),
}

WHOLE_SYSTEMS: dict[str, NeuralSystem] = {
    "sift": NeuralSystem(SiftEncoder, Method(SiftSelector, PairStrategy), PRETRAINED),
    "sift-deep": NeuralSystem(DeepEncoder, Method(SiftSelector, PairStrategy), PRETRAINED, first_pass="sift"),
}


def neural_systems() -> dict[str, NeuralSystem]:
    return WHOLE_SYSTEMS | {
        f"{encoder}+{method}": NeuralSystem(ENCODERS[encoder], METHODS[method])
        for encoder in ENCODERS
        for method in METHODS
    }
