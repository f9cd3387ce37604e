"""A dataset as a folder: `dataset.json` for the strings, and one `.npy` file for each array.

A reader ignores keys that it does not know, so the version rises only when a meaning changes. The tail of
a fact or pair is always a place in `entities`: a date or a number fits there, with its value as the id.
"""

import json
import zlib
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from factsift.core.arrays import Array, blocks
from factsift.core.errors import InputError, unreadable
from factsift.core.output.staging import recover
from factsift.core.paths import as_path, local_folder, require_index
from factsift.core.records import NA, Dataset, Entities, Pairs, Rows, Sentences, Texts
from factsift.core.tally import Tally

FORMAT, VERSION = "factsift dataset", 1

_INDEX = "dataset.json"
# The path of each array within a `Dataset`, its type, and the shape of one item.
_ARRAYS: dict[str, tuple[str, tuple[int, ...]]] = {
    "sentences.tokens": ("<i4", ()),
    "sentences.offsets": ("<i8", ()),
    "sentences.text.data": ("u1", ()),
    "sentences.text.offsets": ("<i8", ()),
    "sentences.documents.data": ("u1", ()),
    "sentences.documents.offsets": ("<i8", ()),
    "sentences.document": ("<i4", ()),
    "sentences.start": ("<i8", ()),
    "rows.sentence": ("<i4", ()),
    "rows.token_spans": ("<i4", (4,)),
    "rows.text_spans": ("<i4", (4,)),
    "pairs.head": ("<i4", ()),
    "pairs.tail": ("<i4", ()),
    "pairs.offsets": ("<i8", ()),
    "facts": ("<i4", (3,)),
    "records": ("<i4", (3,)),
}

DATASET_FILES = (_INDEX, *(f"{name}.npy" for name in _ARRAYS))


def is_dataset(path: str | Path) -> bool:
    return (as_path(path) / _INDEX).is_file()


def save_dataset(dataset: Dataset, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    arrays = {
        name: np.ascontiguousarray(attrgetter(name)(dataset), kind[0]) for name, kind in _ARRAYS.items()
    }
    index = {
        "format": FORMAT,
        "version": VERSION,
        "tally": asdict(dataset.tally),
        "relations": dataset.relations,
        "entities": dataset.entities.as_json(),
        "words": dataset.sentences.words,
        **({"pages": dataset.pages} if dataset.pages else {}),
    }
    index["checksums"] = _checksums(index, arrays)
    (folder / _INDEX).write_bytes(_encoded(index) + b"\n")
    for name, array in arrays.items():
        with (folder / f"{name}.npy").open("wb") as file:
            np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(array))
            # Unlike `np.save`, this says when the disk is full.
            file.write(array.reshape(-1).view(np.uint8).data)


def load_dataset(folder: str | Path) -> Dataset:
    """The dataset, with its arrays mapped from the files."""
    folder, fix = as_path(folder), "Make it with `factsift align`"
    recover(folder)
    require_index(folder, _INDEX, "a dataset folder", fix)
    try:
        index = json.loads((folder / _INDEX).read_bytes())
        _require(index["format"] == FORMAT, f"{_INDEX} is of another format")
        if index["version"] > VERSION:
            problem = f"the dataset has format version {index['version']}, and this factsift reads {VERSION}"
            raise InputError(problem, "Upgrade factsift, or align the corpus again", source=folder)
        with local_folder(folder) as here:
            arrays = {name: _load_array(here, name) for name in _ARRAYS}
        dataset = _assemble(index, arrays)
        _check(dataset)
        for file, checksum in _checksums(index, arrays).items() if "checksums" in index else ():
            _require(index["checksums"][file] == checksum, f"{file} has changed")
    except PermissionError as error:
        raise unreadable(error) from error
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"the dataset is damaged ({error})", f"{fix} again", source=folder) from error
    return dataset


def _checksums(index: dict[str, Any], arrays: dict[str, Array]) -> dict[str, int]:
    """CRC-32 of the index's strings and of each array's items."""
    strings = _encoded([index[key] for key in ("relations", "entities", "words", "pages") if key in index])
    return {_INDEX: zlib.crc32(strings)} | {
        f"{name}.npy": zlib.crc32(array.reshape(-1).view(np.uint8).data) for name, array in arrays.items()
    }


def _encoded(content: Any) -> bytes:
    return json.dumps(content, ensure_ascii=False).encode()


def _load_array(folder: Path, name: str) -> Array:
    try:
        # Copy-on-write, because numba compiles anew for a read-only array and torch warns about one.
        array = np.asarray(np.lib.format.open_memmap(folder / f"{name}.npy", mode="c"))
    except (FileNotFoundError, ValueError, SyntaxError, TokenError) as error:
        raise ValueError(f"{name}.npy is missing or malformed") from error
    dtype, item = _ARRAYS[name]
    _require(array.dtype == dtype and array.ndim > 0 and array.shape[1:] == item, f"{name}.npy has changed")
    return array


def _assemble(index: dict[str, Any], arrays: dict[str, Array]) -> Dataset:
    def parts(owner: str, *names: str) -> list[Array]:
        return [arrays[f"{owner}.{name}"] for name in names]

    tally = index["tally"]
    sentences = Sentences(
        index["words"],
        arrays["sentences.tokens"],
        arrays["sentences.offsets"],
        Texts(*parts("sentences.text", "data", "offsets")),
        Texts(*parts("sentences.documents", "data", "offsets")),
        *parts("sentences", "document", "start"),
    )
    return Dataset(
        Entities.from_json(index["entities"]),
        index["relations"],
        sentences,
        Rows(*parts("rows", "sentence", "token_spans", "text_spans")),
        Pairs(*parts("pairs", "head", "tail", "offsets")),
        arrays["facts"],
        arrays["records"],
        Tally(dict(tally["counts"]), dict(tally["dropped"]), dict(tally["examples"])),
        pages=dict(index.get("pages", {})),
    )


def _check(dataset: Dataset) -> None:
    """The kernels do not check their indices, so every index is checked here."""
    entities, sentences, rows, pairs = dataset.entities, dataset.sentences, dataset.rows, dataset.pairs
    for strings in (entities.ids, entities.names, entities.types, dataset.relations, sentences.words):
        _require(isinstance(strings, list) and set(map(type, strings)) <= {str}, f"{_INDEX} has changed")
    _require(dataset.relations[:1] == [NA], "the first relation is not NA")
    for sizes in (
        {len(entities.ids), len(entities.names), len(entities.types)},
        {len(sentences), len(sentences.offsets) - 1, len(sentences.document), len(sentences.start)},
        {len(rows), len(rows.token_spans), len(rows.text_spans)},
        {len(pairs), len(pairs.tail), len(pairs.offsets) - 1},
    ):
        _require(len(sizes) == 1, "its arrays differ in length")
    for offsets, total in (
        (sentences.offsets, len(sentences.tokens)),
        (sentences.text.offsets, len(sentences.text.data)),
        (sentences.documents.offsets, len(sentences.documents.data)),
        (pairs.offsets, len(rows)),
    ):
        rises = all(np.all(offsets[1:][block] >= offsets[block]) for block in blocks(len(offsets) - 1))
        _require(offsets[0] == 0 and offsets[-1] == total and rises, "wrong offsets")
    aliased = np.array([entity for entity, _ in entities.aliases])
    for indices, limit in (
        *((part, len(entities.ids)) for part in (pairs.head, pairs.tail, dataset.facts[:, ::2], aliased)),
        *((part, len(dataset.relations)) for part in (dataset.facts[:, 1], dataset.records[:, 2])),
        (sentences.tokens, len(sentences.words)),
        (sentences.document, len(sentences.documents)),
        (rows.sentence, len(sentences)),
        (dataset.records[:, 1], len(rows)),
    ):
        _require(not indices.size or 0 <= indices.min() <= indices.max() < limit, "an index is out of range")
    for block in blocks(len(rows)):
        starts, ends, sentence = (
            rows.token_spans[block, ::2],
            rows.token_spans[block, 1::2],
            rows.sentence[block, None],
        )
        lengths = sentences.offsets[sentence + 1] - sentences.offsets[sentence]
        _require(
            np.all((starts >= 0) & (starts < ends) & (ends <= lengths)), "a span is outside its sentence"
        )


def _require(holds: bool | np.bool_, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
