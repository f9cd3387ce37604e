"""The check: what it makes of denials, how well it finds wrong labels, and its rate.

python benchmarks/check.py DATA [--parts denials noise rate] [--rows N]
"""

import argparse
import gzip
import json
import random
import time
from itertools import batched, cycle, product
from pathlib import Path

import numpy as np
import torch
from judging import auroc, triples
from transformers import AutoModelForSequenceClassification, AutoTokenizer

import factsift as fs
from factsift.core.threads import n_threads, thread_pool
from factsift.kb.schema import read_schema
from factsift.systems.checking.checker import Question
from factsift.systems.checking.choice import FOR_ENGLISH, REVISIONS
from factsift.systems.checking.entailment import EntailmentModel

PLAIN = [
    "{0} caused {1} in most of the patients.",
    "Several patients developed {1} because of {0}.",
    "{0} induced severe {1} within a week.",
    "We report a case of {1} due to {0}.",
    "Treatment with {0} led to {1}.",
    "{1} is a known side effect of {0}.",
    "{0} produced {1} in the second trial.",
    "The {1} was brought on by {0}.",
]
DOUBTFUL = [
    "No patient on {0} developed {1}.",
    "{0} did not cause {1} in any of the patients.",
    "There is no evidence that {0} caused {1}.",
    "We asked whether {0} induced {1}.",
    "{0} was rumoured to cause {1}.",
    "The team plans to test if {0} leads to {1}.",
    "Treatment with {0} never led to {1}.",
    "Is {1} a side effect of {0}?",
    "It is unlikely that the {1} was due to {0}.",
    "{0} failed to produce {1} in the second trial.",
    "Some have guessed that {0} might cause {1}.",
    "The claim that {0} caused {1} was withdrawn.",
    "Neither {0} nor the placebo induced {1}.",
    "It remains unknown if {1} is brought on by {0}.",
    "{1} was wrongly blamed on {0}.",
    "If {0} caused {1}, the trial would be stopped.",
]
UNRELATED = ["{0} was given to patients who already had {1}.", "The leaflet on {1} lay beside the {0}."]
EFFECTS = ["nausea", "rash", "anaemia", "fever", "insomnia", "tremor", "hepatitis", "vertigo", "cramp"]


def denials(data: Path, n_rows: int | None) -> None:
    """Invented reports: 120 known facts, 40 statements of new ones, 16 that are none, and 160 others."""
    parts = (
        ["Vel", "Dox", "Tar", "Quen", "Orb", "Zal", "Mir", "Cor"],
        ["a", "e", "i", "o", "u", "ali", "ero"],
        ["fen", "rin", "zole", "tane", "mab", "vir"],
    )
    drugs = list(map("".join, product(*parts)))
    random.Random(0).shuffle(drugs)
    facts = [(drug, "causes", effect) for drug, effect in zip(drugs, cycle(EFFECTS), strict=False)]
    sentences = PLAIN * 20 + DOUBTFUL + UNRELATED * 80
    texts = [own.format(drug, effect) for own, (drug, _, effect) in zip(sentences, facts, strict=True)]
    run = fs.run(texts, facts[:120], entities=[(name, name) for name in drugs + EFFECTS])
    listed = set(triples(run.facts))
    counts = [len(listed.intersection(own)) for own in (facts[120:160], facts[160:176], facts[176:])]
    print("Listed: {} of 40 statements, {} of 16 denials and guesses, {} of 160 others".format(*counts))


def noisy_records(data: Path, n_rows: int | None) -> list[dict]:
    with gzip.open(data / "nyt/noise.jsonl.gz") as lines:
        records = list(map(json.loads, lines))
    return random.Random(0).sample(records, n_rows or len(records))


def noise(data: Path, n_rows: int | None) -> None:
    records = noisy_records(data, n_rows)
    facts = fs.check(records, schema=data / "nyt/relations.csv").facts
    is_right = np.array([not records[row]["wrong"] for row in facts["row"]])
    print(f"AUROC {auroc(facts['stated'].fill_null(0).to_numpy(), is_right):.3f} on {len(facts):,} rows")


def rate(data: Path, n_rows: int | None) -> None:
    """Beside plain transformers in float32, with sorted batches of 16, on the same cores."""
    wordings = {own.name: own.wordings[0] for own in read_schema(data / "nyt/relations.csv")}
    questions = [
        Question(
            " ".join(own["token"]),
            wordings[own["relation"]].format(head=own["h"]["name"], tail=own["t"]["name"]),
        )
        for own in noisy_records(data, n_rows or 256)
        if own["relation"] in wordings
    ]
    questions.sort(key=lambda question: len(question.text))
    checker = EntailmentModel(FOR_ENGLISH, REVISIONS[FOR_ENGLISH])
    with thread_pool(None):
        checker(questions[:16])
        start, threads = time.perf_counter(), n_threads()
        own, own_seconds = checker(questions), time.perf_counter() - start

    torch.set_num_threads(threads)
    tokenizer = AutoTokenizer.from_pretrained(checker.folder())
    model = AutoModelForSequenceClassification.from_pretrained(checker.folder(), dtype=torch.float32)

    @torch.inference_mode()
    def decide(batch: tuple[Question, ...]) -> list[bool]:
        inputs = tokenizer(list(map(tuple, batch)), padding=True, return_tensors="pt")
        return (model(**inputs).logits.argmax(1) == model.config.label2id["entailment"]).tolist()

    decide(tuple(questions[:2]))
    start = time.perf_counter()
    plain = [answer for batch in batched(questions, 16, strict=False) for answer in decide(batch)]
    seconds = time.perf_counter() - start
    print(
        f"{len(own) / own_seconds:.1f} rows a second, and {len(own) / seconds:.1f} with transformers: "
        f"{seconds / own_seconds:.1f} times, with {np.mean((own > 0) == plain):.1%} the same decisions"
    )


PARTS = {part.__name__: part for part in (denials, noise, rate)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--rows", type=int, help="a random sample of so many")
    arguments = parser.parse_args()
    for name in arguments.parts:
        PARTS[name](arguments.data, arguments.rows)
