"""The same content in every format that factsift reads."""

import bz2
import gzip
import json
import lzma
from collections.abc import Callable
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl

from factsift.formats.files import zstd

Saver = Callable[[pl.DataFrame, Path], object]


def _lines(line_of: Callable[..., str], opening: str = "", closing: str = "") -> Saver:
    def save(table: pl.DataFrame, path: Path) -> None:
        lines = (line_of(**row) + "\n" for row in table.iter_rows(named=True))
        path.write_text(opening + "".join(lines) + closing, "utf-8")

    return save


def _objects(object_of: Callable[..., object]) -> Saver:
    return _lines(lambda **row: json.dumps(object_of(**row)))


def _array(object_of: Callable[..., object]) -> Saver:
    return lambda table, path: path.write_text(json.dumps([object_of(**row) for row in table.to_dicts()]))


def _packed(compress: Callable[[bytes], bytes]) -> Saver:
    return lambda table, path: path.write_bytes(compress(table.write_ndjson().encode()))


def _docred(id: str, text: str) -> dict[str, object]:
    sentences = [sentence.split() for sentence in text.split(". ")]
    mentions = [[{"sent_id": number, "pos": [0, 2], "type": "X"}] for number in range(len(sentences))]
    return {"title": id, "sents": sentences, "vertexSet": mentions, "labels": []}


def _pubtator(id: str, text: str) -> str:
    title, _, abstract = text.partition(" ")
    return f"{id}|t|{title}\n{id}|a|{abstract}\n{id}\t0\t{len(title)}\t{title}\tX\t{title}\n"


CORPORA: dict[str, Saver] = {
    "corpus.txt": _lines(lambda id, text: f"{text}\n"),
    "corpus.jsonl": pl.DataFrame.write_ndjson,
    "corpus.jsonl.gz": _packed(lambda content: gzip.compress(content, 6)),
    "corpus.jsonl.zst": _packed(zstd.compress),
    "corpus.jsonl.bz2": _packed(bz2.compress),
    "corpus.jsonl.xz": _packed(lambda content: lzma.compress(content, preset=1)),
    "corpus.json": pl.DataFrame.write_json,
    "corpus.csv": pl.DataFrame.write_csv,
    "corpus.parquet": pl.DataFrame.write_parquet,
    "corpus.html": _lines(lambda id, text: f"<h2>{id}</h2><p>{text}</p>", "<html><body>", "</body></html>"),
    "corpus.md": _lines(lambda id, text: f"## {id}\n\n{text}\n"),
    "wikiextractor.txt": _lines(lambda id, text: f'<doc id="{id}" title="{id}">\n{text}\n</doc>'),
    "corpus.pubtator": _lines(_pubtator),
    "docred.json": _array(_docred),
}
"""From a table of `id` and `text`."""


def _workbook(table: pl.DataFrame, path: Path) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in table.columns, *table.iter_rows():
        sheet.append(row)
    book.save(path)


TABLES: dict[str, Saver] = {
    "facts.csv": pl.DataFrame.write_csv,
    "facts.jsonl": pl.DataFrame.write_ndjson,
    "facts.parquet": pl.DataFrame.write_parquet,
    "facts.xlsx": _workbook,
    "facts.nt": _lines(lambda head, relation, tail: f"<urn:x:{head}> <urn:x:{relation}> <urn:x:{tail}> ."),
    "facts.ttl": _lines(
        lambda head, relation, tail: f":{head} :{relation} :{tail} .", "@prefix : <urn:x:> ."
    ),
}
"""From a table of `head`, `relation` and `tail`."""


def _in_tokens(text: str, side: dict) -> list[int]:
    start = text.count(" ", 0, side["pos"][0])
    return [start, start + len(side["name"].split())]


def _tokens(text: str, h: dict, t: dict, relation: str) -> dict[str, object]:
    sides = {key: side | {"pos": _in_tokens(text, side)} for key, side in (("h", h), ("t", t))}
    return {"token": text.removesuffix(".").split(), **sides, "relation": relation}


def _tacred(text: str, h: dict, t: dict, relation: str) -> dict[str, object]:
    (a, b), (c, d) = _in_tokens(text, h), _in_tokens(text, t)
    spans = {"subj_start": a, "subj_end": b - 1, "obj_start": c, "obj_end": d - 1}
    return {"token": text.split(), **spans, "relation": relation}


def _semeval(text: str, h: dict, t: dict, relation: str) -> str:
    for (start, end), tag in sorted([(h["pos"], "e1"), (t["pos"], "e2")], reverse=True):
        text = f"{text[:start]}<{tag}>{text[start:end]}</{tag}>{text[end:]}"
    return f'1\t"{text}"\n{relation}\n'


def _first_opennre(text: str, h: dict, t: dict, relation: str) -> dict[str, object]:
    sides = {key: {"id": side["id"], "word": side["name"]} for key, side in (("head", h), ("tail", t))}
    return {"sentence": text, **sides, "relation": relation}


def _cotype(text: str, h: dict, t: dict, relation: str) -> dict[str, object]:
    pair = {"em1Text": h["name"], "em2Text": t["name"], "label": relation}
    return {"sentText": text, "relationMentions": [pair]}


RECORDS: dict[str, Saver] = {
    "opennre-text.jsonl": pl.DataFrame.write_ndjson,
    "opennre-token.jsonl": _objects(_tokens),
    "opennre.parquet": pl.DataFrame.write_parquet,
    "opennre-array.json": _array(_first_opennre),
    "nre.txt": _lines(
        lambda text, h, t, relation: "\t".join([h["id"], t["id"], h["name"], t["name"], relation, text])
    ),
    "reside.jsonl": _objects(
        lambda text, h, t, relation: {"sub": h["name"], "obj": t["name"], "rel": relation, "rsent": text}
    ),
    "cotype.jsonl": _objects(_cotype),
    "tacred.json": _array(_tacred),
    "semeval.txt": _lines(_semeval),
}
"""From OpenNRE lines in the `text` form."""


def _word2vec(table: pl.DataFrame, path: Path) -> None:
    rows = table.drop("word").to_numpy().astype("<f4")
    entries = (f"{word} ".encode() + row.tobytes() for word, row in zip(table["word"], rows, strict=True))
    path.write_bytes("{} {}\n".format(*rows.shape).encode() + b"\n".join(entries) + b"\n")


VECTORS: dict[str, Saver] = {
    "glove.txt": lambda table, path: table.write_csv(path, include_header=False, separator=" "),
    "word2vec.bin": _word2vec,
}
"""From a table of `word` and a column for each number."""


def invent_facts(n_facts: int) -> pl.DataFrame:
    numbers = np.random.default_rng(0).integers([n_facts // 4, 100, n_facts // 4], size=(n_facts, 3))
    table = pl.DataFrame(numbers, ["head", "relation", "tail"], orient="row")
    return table.select(
        pl.format(f"{'r' if name == 'relation' else 'e'}{{}}", name).alias(name) for name in table.columns
    )


def invent_vectors(n_words: int) -> pl.DataFrame:
    numbers = np.random.default_rng(0).standard_normal((n_words, 100)).round(5)
    return pl.DataFrame(numbers).select(pl.format("w{}", pl.int_range(n_words)).alias("word"), pl.all())
