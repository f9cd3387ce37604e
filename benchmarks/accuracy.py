"""The test figures of one system. Choose settings with `ideas.py`, never with this.

python benchmarks/accuracy.py DATA [--sets wikifb gids nyt halfkb wiki] [--system S] [--vectors V]
"""

import argparse
import gzip
import json
import time
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from judging import auroc, hidden_figures, hide_half, read_facts

import factsift as fs

TOP = 50_000


def pair_auc(folder: Path, **options: Any) -> dict[str, float]:
    model = fs.train(folder / "train.jsonl.gz", dev=folder / "dev.jsonl.gz", **options)
    return {"AUC": model.evaluate(folder / "test.jsonl.gz").metrics["auc"]}


def sentence_figures(folder: Path, **options: Any) -> dict[str, float]:
    model = fs.train(folder / "train.jsonl.gz", dev=folder / "dev.jsonl.gz", **options)
    with gzip.open(folder / "noise.jsonl.gz") as lines:
        labels = [{"relation": line["relation"], "wrong": line["wrong"]} for line in map(json.loads, lines)]
    scores = model.evaluate(folder / "noise.jsonl.gz", level="sentence").predictions
    numbered = pl.DataFrame(labels).with_columns(row=pl.int_range(pl.len(), dtype=scores["row"].dtype))
    own = numbered.join(scores, on=["row", "relation"], how="left").fill_null(0)
    return {
        "noise AUROC": auroc(own["score"].to_numpy(), ~own["wrong"].to_numpy()),
        "Hoffmann F1": model.evaluate(folder / "hoffmann.jsonl.gz", level="sentence").metrics["f1"],
    }


def halfkb(folder: Path, **options: Any) -> dict[str, float]:
    facts = fs.run(folder / "corpus.jsonl.gz", folder / "facts.csv", top=TOP, **options).facts
    return hidden_figures(facts, read_facts(folder / "hidden.csv"))


def wiki(folder: Path, **options: Any) -> dict[str, float]:
    """Only hidden facts whose pair shares a sentence count against recall."""
    known, hidden = hide_half(read_facts(folder / "facts.csv"), seed=0)
    run = fs.run(folder / "corpus", known, entities=folder / "entities.csv", top=TOP, **options)
    ids, pairs = run.dataset.entities.ids, run.dataset.pairs
    together = {(ids[head], ids[tail]) for head, tail in zip(pairs.head, pairs.tail, strict=True)}
    return hidden_figures(run.facts, [fact for fact in hidden if fact[::2] in together])


SETS = {"wikifb": pair_auc, "gids": pair_auc, "nyt": sentence_figures, "halfkb": halfkb, "wiki": wiki}


def main(data: Path, sets: list[str], seeds: int, **options: Any) -> None:
    for name in sets:
        start = time.perf_counter()
        runs = [SETS[name](data / name, seed=seed, **options) for seed in range(seeds)]
        figures = {figure: [run[figure] for run in runs] for figure in runs[0]}
        cells = (f"{figure} {np.mean(own):.3f} ± {np.std(own):.3f}" for figure, own in figures.items())
        label = f"{options['system']}, {options['vectors'] or 'default'} vectors, {name}"
        print(
            f"{label}: {', '.join(cells)} ({(time.perf_counter() - start) / seeds:.0f} s a seed)", flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--system", default="sift")
    parser.add_argument("--vectors")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--device", default="cpu")
    main(**vars(parser.parse_args()))
