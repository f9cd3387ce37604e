"""A model as a folder of JSON and safetensors. `docs/outputs.md` describes the files."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from factsift.core.arrays import Array
from factsift.core.errors import InputError, SettingsError, unreadable
from factsift.core.paths import require_index
from factsift.core.records import Entities, Relation, StorableScorer, TrainingRecord
from factsift.systems.batching.batch import InputTables
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.batching.link_counts import LinkCounts
from factsift.systems.batching.pieces import Backbone
from factsift.systems.batching.vocabulary import Vocabulary
from factsift.systems.catalogue import neural_systems
from factsift.systems.documents.stage import DocumentStage
from factsift.systems.networks.cascade import Cascade
from factsift.systems.networks.network import Network
from factsift.systems.settings import LINEAR_NAMES, Settings
from factsift.systems.training.folds import FoldScorer
from factsift.systems.training.recipe import change_settings
lazy from factsift.systems.linear.systems import LinearScorer

FORMAT, VERSION = "factsift model", 2
FOLD_RULE = "blake2b-splitmix64"  # that of `dataset.split`

_SIGNS_OF_DAMAGE = OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError, SettingsError
_INDEX, _ENTITIES, _SCORERS, _WEIGHTS = MODEL_FILES = (
    "model.json",
    "entities.json",
    "scorers.json",
    "weights.safetensors",
)


@dataclass(frozen=True, kw_only=True)
class StoredModel:
    """Everything that a model folder holds."""

    system: str
    scorer: StorableScorer | FoldScorer
    entities: Entities
    threshold: float  # the score with the best F1 on dev
    trained_pairs: Array  # int64, the keys of the pairs that it would score after training on them
    training: TrainingRecord
    schema: Sequence[Relation] = ()  # NA first. Only `run` makes one
    checker: str | None = None  # the name of the one that the schema's cuts were set for
    document_stage: DocumentStage | None = None

    @property
    def scorers(self) -> list[StorableScorer]:
        return self.scorer.scorers if isinstance(self.scorer, FoldScorer) else [self.scorer]

    def move_to(self, device: torch.device) -> None:
        for scorer in self.scorers:
            for part in vars(scorer).values() if isinstance(scorer, Cascade) else [scorer]:
                if isinstance(part, Network):
                    part.to(device)
        for table in self.document_stage.tables if self.document_stage else ():
            table.to(device)


def write_model(model: StoredModel, folder: Path) -> None:
    descriptions, arrays = [], {"trained_pairs": model.trained_pairs}
    for number, scorer in enumerate(model.scorers):
        description, own = scorer.state()
        descriptions.append(description)
        arrays |= {f"{number}/{name}": np.ascontiguousarray(array) for name, array in own.items()}
    index = {
        "format": FORMAT,
        "version": VERSION,
        "system": model.system,
        "relations": model.scorer.relations,
        "threshold": model.threshold,
        "folds": {"count": len(descriptions), "rule": FOLD_RULE},
        "training": model.training,
        "schema": list(map(asdict, model.schema)),
        "checker": model.checker,
    }
    if model.document_stage:
        index["documents"], own = model.document_stage.state()
        arrays |= {f"documents/{name}": array for name, array in own.items()}
    folder.mkdir(exist_ok=True)
    _write_json(folder / _ENTITIES, _by_id(model.entities).as_json())
    _write_json(folder / _SCORERS, descriptions)
    (folder / _WEIGHTS).write_bytes(save(arrays))
    _write_json(folder / _INDEX, index | {"checksums": _checksums(folder)}, indent=2)


def _by_id(entities: Entities) -> Entities:
    """In the order of the knowledge base, each head would stand beside its tail."""
    ordered = entities.take(np.array(sorted(range(len(entities.ids)), key=entities.ids.__getitem__), int))
    return replace(ordered, aliases=sorted(ordered.aliases, key=itemgetter(0)))


def _write_json(path: Path, content: Any, indent: int | None = None) -> None:
    path.write_text(json.dumps(content, ensure_ascii=False, indent=indent) + "\n", "utf-8")


def _checksums(folder: Path) -> dict[str, int]:
    """CRC-32 of each file but the index. Not of a JSON file's line ending, which Git may change."""
    texts = {name: zlib.crc32((folder / name).read_bytes().rstrip()) for name in (_ENTITIES, _SCORERS)}
    return texts | {_WEIGHTS: zlib.crc32((folder / _WEIGHTS).read_bytes())}


def read_model(folder: Path) -> dict[str, Any]:
    """The fields of a `StoredModel`."""
    fix = "Give a folder that `factsift train` wrote, or one that `factsift run` wrote"
    require_index(folder, _INDEX, "a model", fix)
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        if index["format"] != FORMAT:
            raise ValueError(f"{_INDEX} is of another format")
        if index["version"] > VERSION:
            problem = f"the model has format version {index['version']}, and this factsift reads {VERSION}"
            raise InputError(problem, "Upgrade factsift", source=folder)
        if index["system"] not in (*LINEAR_NAMES, *neural_systems()):
            problem = f"this factsift has no system {index['system']!r}"
            raise InputError(problem, "Upgrade factsift, or add the system first", source=folder)
        for name, checksum in _checksums(folder).items() if "checksums" in index else ():
            if index["checksums"][name] != checksum:
                raise ValueError(f"{name} has changed")
        entities, descriptions = (json.loads((folder / name).read_bytes()) for name in (_ENTITIES, _SCORERS))
        arrays = load_file(folder / _WEIGHTS)
        if index["folds"] != {"count": len(descriptions), "rule": FOLD_RULE}:
            raise ValueError("its folds do not match")
        scorers = [
            _scorer(index["system"], description, _arrays_of(number, arrays))
            for number, description in enumerate(descriptions)
        ]
        stage = None
        if description := index.get("documents"):
            stage = DocumentStage.from_state(description, _arrays_of("documents", arrays), scorers)
        return {
            "system": index["system"],
            "scorer": FoldScorer(scorers) if len(scorers) > 1 else scorers[0],
            "entities": Entities.from_json(entities),
            "threshold": float(index["threshold"]),
            "trained_pairs": arrays["trained_pairs"],
            "training": index["training"],
            "schema": list(map(Relation.from_json, index.get("schema", ()))),
            "checker": index.get("checker"),
            "document_stage": stage,
        }
    except PermissionError as error:
        raise unreadable(error) from error
    except _SIGNS_OF_DAMAGE as error:
        problem = f"the model is damaged ({str(error).splitlines()[0]})"
        raise InputError(problem, "Copy the whole folder again, or train it again", source=folder) from error


def _arrays_of(part: int | str, arrays: dict[str, Array]) -> dict[str, Array]:
    prefix = f"{part}/"
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _scorer(system: str, description: dict[str, Any], arrays: dict[str, Array]) -> StorableScorer:
    if system in LINEAR_NAMES:
        return LinearScorer.from_state(description | {"system": system}, arrays)
    if first_pass := neural_systems()[system].first_pass:
        passes = {"first": first_pass, "second": system}
        return Cascade(
            *(_network(own, description[part], _arrays_of(part, arrays)) for part, own in passes.items())
        )
    return _network(system, description, arrays)


def _network(system: str, description: dict[str, Any], arrays: dict[str, Array]) -> Network:
    settings, relations = change_settings(Settings(), description["settings"]), description["relations"]
    vocabulary, backbone = Vocabulary(description["words"], description.get("tokenizer")), None
    facts: KnownFacts | LinkCounts | None = None
    if "known_facts" in arrays:  # version 1 holds the facts themselves
        facts = KnownFacts(description["known_entities"], arrays.pop("known_facts"), len(relations))
    elif settings.known_facts:
        facts = LinkCounts(description["known_entities"], arrays.pop("link_counts"), len(relations))
    if neural_systems()[system].encoder.has_backbone:
        backbone = Backbone(**description["backbone"])
    # Made from the description alone, so that loading the weights checks every shape that a kernel trusts.
    table = np.empty((len(vocabulary), settings.word_width), np.float32)
    input_tables = InputTables(vocabulary, facts, backbone)
    network = neural_systems()[system].build(input_tables, table, relations, settings, seed=0)
    network.load_state_dict({name: torch.from_numpy(array) for name, array in arrays.items()})
    return network.eval()
