"""The demo's input files: a made-up corpus, and a knowledge base that lacks some of its facts."""

import csv
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from factsift.api.demo_corpus.prose import ProseWriter
from factsift.api.demo_corpus.world import Fact, SeededRandom, invent_world, load_wording

SEED = 7


@dataclass(frozen=True)
class DemoInputs:
    """Where the files are. Both files of facts list a symmetric fact in both directions."""

    corpus: Path  # JSON lines of id, title, text
    facts: Path  # head,relation,tail
    entities: Path  # id,name,type
    hidden: Path  # head,relation,tail: stated in the corpus and left out of `facts`


def write_demo_inputs(folder: Path) -> DemoInputs:
    """Write the four files into `folder`, always the same."""
    wording, dice = load_wording(), SeededRandom(SEED)
    world = invent_world(wording, dice)
    documents = ProseWriter(world, wording, dice).documents()

    folder.mkdir(parents=True, exist_ok=True)
    inputs = DemoInputs(
        folder / "corpus.jsonl", folder / "facts.csv", folder / "entities.csv", folder / "hidden.csv"
    )
    inputs.corpus.write_bytes("".join(f"{json.dumps(document)}\n" for document in documents).encode())
    entities = [(entity.id, entity.name, entity.type) for kind in world.entities.values() for entity in kind]
    _write_csv(inputs.entities, [("id", "name", "type"), *entities])
    _write_csv(inputs.facts, _fact_rows(fact for fact in world.facts if fact.known))
    _write_csv(inputs.hidden, _fact_rows(fact for fact in world.facts if not fact.known))
    return inputs


def _fact_rows(facts: Iterable[Fact]) -> Iterator[tuple[str, str, str]]:
    yield "head", "relation", "tail"
    for fact in facts:
        yield fact.head.id, fact.relation.name, fact.tail.id
        if fact.relation.symmetric:
            yield fact.tail.id, fact.relation.name, fact.head.id


def _write_csv(path: Path, rows: Iterable[tuple[str, str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)
