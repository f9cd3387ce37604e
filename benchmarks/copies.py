"""A larger wiki: each further copy of its text has new names, and so new entities, pairs and facts."""

import gzip
import json
import re
from collections.abc import Collection
from functools import partial
from pathlib import Path

import polars as pl
from shapes import SYLLABLES

CAPITALISED = re.compile(r"\b([A-Z]\w{2,})")
GRAMMAR = {"The", "And", "For", "With", "From", "After", "This", "That", "There", "They", "She", "Her", "His"}


def renamed(text: str, words: Collection[str], ending: str) -> str:
    parts = CAPITALISED.split(text)
    parts[1::2] = [word + ending if word in words else word for word in parts[1::2]]
    return "".join(parts)


def write_copies(wiki: Path, out: Path, n_copies: int, n_parts: int | None) -> Path:
    """A copy adds its own ending to the words of the listed names. A name with no such word is shared."""
    entities, facts = (pl.read_csv(wiki / name, infer_schema=False) for name in ("entities.csv", "facts.csv"))
    words = set(CAPITALISED.findall(" ".join(entities["name"]))) - GRAMMAR
    endings = ["", *(first + second for first in SYLLABLES for second in SYLLABLES)][:n_copies]
    (out / "corpus").mkdir(parents=True)
    all_entities, all_facts = [], []
    for copy, ending in enumerate(endings):
        rename = partial(renamed, words=words, ending=ending)
        names = pl.Series(map(rename, entities["name"]))
        ids = {old: old + "/" + ending for old in entities.filter(names != entities["name"])["id"]}
        all_entities.append(entities.with_columns(pl.col("id").replace(ids), name=names))
        all_facts.append(facts.with_columns(pl.col("head", "tail").replace(ids)))
        for part in sorted((wiki / "corpus").iterdir())[:n_parts]:
            with gzip.open(part) as lines, gzip.open(out / f"corpus/{copy:03}-{part.name}", "wt", 1) as file:
                for document in map(json.loads, lines):
                    changed = {field: rename(document[field]) for field in ("title", "text")}
                    print(json.dumps({"id": f"{document['id']}/{copy}", **changed}), file=file)
    pl.concat(all_entities).unique(maintain_order=True).write_csv(out / "entities.csv")
    pl.concat(all_facts).unique(maintain_order=True).write_csv(out / "facts.csv")
    return out
