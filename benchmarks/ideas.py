"""What each idea of `sift` is worth on dev, by leaving it out, and how few facts it can learn from.

python benchmarks/ideas.py DATA [--parts ideas curve] [--threads N]
"""

import argparse
import random
from pathlib import Path
from typing import Any

import polars as pl
import torch
from judging import among, hidden_figures, read_facts

import factsift as fs
from factsift.core.records import Dataset
from factsift.core.threads import thread_pool
from factsift.dataset.opening import open_data
from factsift.evaluation.held_out import Gold
from factsift.systems.training.folds import train_folds
from factsift.systems.training.recipe import choose_recipe
from factsift.systems.training.trainer import Trainer
from factsift.systems.training.vectors import VectorSource

PARTS = "ideas", "curve"


def out_of_fold_auc(dataset: Dataset, threads: int | None, **options: Any) -> float:
    recipe = choose_recipe(**options)
    with thread_pool(threads):
        trainer = Trainer(recipe, VectorSource(dataset).vectors_for(recipe), torch.device("cpu"))
        return Gold.of_pairs(dataset, dataset.relations).auc(
            train_folds(trainer, dataset).score(dataset).pairs
        )


def measure_ideas(data: Path, threads: int | None) -> None:
    """gids's own dev set is too small to tell, and halfkb has none, so both are cross-validated."""
    gids, wikifb, dev = (
        open_data(data / f"{name}.jsonl.gz") for name in ("gids/train", "wikifb/train", "wikifb/dev")
    )
    halfkb = fs.align(data / "halfkb/corpus.jsonl.gz", data / "halfkb/facts.csv")
    variants: dict[str, dict[str, Any]] = {
        "sift": {},
        "no adversarial step": {"config": {"adversarial_step": 0}},
        "no known facts": {"config": {"known_facts": False}},
        "no case marks": {"config": {"case_marks": False}},
        "no vectors": {"vectors": "none"},
    }
    for name, options in variants.items():
        figures = [fs.train(wikifb, dev=dev, threads=threads, **options).training["dev"]["auc"]]
        figures += [out_of_fold_auc(dataset, threads, **options) for dataset in (gids, halfkb)]
        print("{}: wikifb {:.3f}, gids {:.3f}, halfkb {:.3f}".format(name, *figures), flush=True)


def measure_curve(data: Path, threads: int | None) -> None:
    """The known facts that are left out are as true as the hidden ones, and are not judged."""
    known, hidden = (read_facts(data / f"halfkb/{name}.csv") for name in ("facts", "hidden"))
    shuffled = pl.DataFrame(
        random.Random(0).sample(known, len(known)), ["head", "relation", "tail"], orient="row"
    )
    for limit in 5, 20, 50, 200:
        given = shuffled.group_by("relation", maintain_order=True).head(limit)
        facts = fs.run(data / "halfkb/corpus.jsonl.gz", given, top=50_000, threads=threads).facts
        figures = hidden_figures(facts.filter(~among(facts, known)), hidden)
        cells = ", ".join(f"{name} {figure:.3f}" for name, figure in figures.items())
        print(f"At most {limit} facts a relation, {len(given):,} in all: {cells}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--threads", type=int)
    arguments = parser.parse_args()
    for part in arguments.parts:
        {"ideas": measure_ideas, "curve": measure_curve}[part](arguments.data, arguments.threads)
