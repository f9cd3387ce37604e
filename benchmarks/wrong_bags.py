"""C2SA on its own premise: training bags in which no sentence states the label. Prints Markdown.

python benchmarks/wrong_bags.py DATA [--seeds N] [--shares 0 0.3 0.5] [--systems ...] [--processes N]

SemEval's training sentences are dealt into bags of one relation, and a share of those bags is made wrong.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from judging import GLOVE

from factsift.core.arrays import Array, owners_of
from factsift.core.records import Dataset
from factsift.core.threads import thread_pool
from factsift.dataset.opening import open_data
from factsift.evaluation.held_out import Gold
from factsift.systems.batching.batch import Bags
from factsift.systems.catalogue import neural_systems
from factsift.systems.networks.network import Network
from factsift.systems.networks.selectors.c2sa import CrossBagSelector
from factsift.systems.training.loop import train_network
from factsift.systems.training.recipe import choose_recipe
from factsift.systems.training.strategies.base import bags_by_fact
from factsift.systems.training.vectors import VectorSource

BAG_SIZE = 3
KINDS = "another relation", "no relation"  # what the sentences of a wrong bag state
SYSTEMS = "pcnn+crsa", "pcnn+c2sa", "pcnn+c2sa-dot"


@cache
def semeval(data: Path, file: str) -> Dataset:
    return open_data(data / "semeval" / file)


def noisy_bags(clean: Dataset, kind: str, share: float, seed: int) -> Dataset:
    """The id of a wrong bag's head starts with "wrong"."""
    rng, bags, labels = np.random.default_rng(seed), [], []
    for label in range(len(clean.relations)):
        rows = rng.permutation(clean.records[clean.records[:, 2] == label, 1])
        own = np.array_split(rows, len(rows) // BAG_SIZE)
        bags, labels = bags + own, labels + [label] * len(own)
    labels = np.array(labels)
    related, unrelated = rng.permutation(np.flatnonzero(labels)), rng.permutation(np.flatnonzero(labels == 0))
    wrong, new_labels = related[: round(share * len(related))], labels.copy()
    for bag, donor in zip(wrong, unrelated[: len(wrong)], strict=True):
        if kind == "no relation":
            bags[bag], bags[donor] = bags[donor], []
        else:
            new_labels[bag] = rng.choice(labels[(labels > 0) & (labels != labels[bag])])
    heads = [f"{'wrong' if bag in wrong else 'right'} {bag}" for bag in range(len(bags))]
    return open_data(
        [
            record_of(clean, row, head) | {"relation": clean.relations[label]}
            for rows, head, label in zip(bags, heads, new_labels, strict=True)
            for row in rows
        ]
    )


def record_of(dataset: Dataset, row: int, head: str) -> dict[str, Any]:
    sentences, number, spans = dataset.sentences, dataset.rows.sentence[row], dataset.rows.token_spans[row]
    tokens = sentences.tokens[sentences.offsets[number] : sentences.offsets[number + 1]]
    return {
        "token": [sentences.words[token] for token in tokens],
        "h": {"id": head, "pos": spans[:2].tolist()},
        "t": {"id": f"tail of {head}", "pos": spans[2:].tolist()},
    }


@torch.inference_mode()
def weight_of_wrong_bags(network: Network, dataset: Dataset, seed: int) -> float:
    """The mean weight of a wrong bag in a superbag with a right one of its label. Indifference is 0.5."""
    bags, rng = bags_by_fact(dataset), np.random.default_rng(seed)
    heads = dataset.pairs.head[owners_of(dataset.pairs.offsets)[bags.rows[bags.offsets[:-1]]]]
    is_wrong = np.array([dataset.entities.ids[head].startswith("wrong") for head in heads])
    if not (isinstance(network.selector, CrossBagSelector) and is_wrong.any()):
        return np.nan
    couples = [
        (bag, rng.choice(np.flatnonzero(~is_wrong & (bags.labels == bags.labels[bag]))))
        for bag in np.flatnonzero(is_wrong)
    ]
    chosen = bags.take(np.ravel(couples))
    grouping = Bags(chosen.offsets, chosen.labels, np.arange(0, len(chosen) + 1, 2))
    vectors = network.selector.bag_vectors(network.read(network.packer(dataset), chosen.rows), grouping)
    return float(network.selector.bag_weights(vectors, grouping)[1][::2].mean())


def trial(data: Path, epochs: int | None, case: tuple[str, float, str, int]) -> tuple[float, float]:
    """Sentence F1 on the clean test set after the last epoch, and the weight of the wrong bags."""
    kind, share, system, seed = case
    training = noisy_bags(semeval(data, "TRAIN_FILE.TXT"), kind, share, seed)
    test, recipe = (
        semeval(data, "TEST_FILE_FULL.TXT"),
        choose_recipe(system, None, data / GLOVE, seed, epochs),
    )
    with thread_pool(1):
        vectors = VectorSource(training, test).vectors_for(recipe)
        network, _ = train_network(
            neural_systems()[system], training, recipe.settings, vectors=vectors, seed=seed
        )
        f1 = Gold.of_rows(test, network.relations).micro_f1(network.score(test).rows)["f1"]
        return f1, weight_of_wrong_bags(network, training, seed)


def cell(trials: Array) -> str:
    (f1, weight), spread = trials.mean(0), trials[:, 0].std(ddof=1)
    return f"{f1:.3f} ± {spread:.3f}" + ("" if np.isnan(weight) else f" ({weight:.2f})")


def main(
    data: Path, seeds: int, shares: list[float], systems: list[str], epochs: int | None, processes: int
) -> None:
    noises = [(kind, share) for kind, share in product(KINDS, shares) if share or kind == KINDS[0]]
    cases = [(*noise, system, seed) for noise, system, seed in product(noises, systems, range(seeds))]
    with ProcessPoolExecutor(processes) as pool:
        results = np.reshape(list(pool.map(partial(trial, data, epochs), cases)), (len(noises), -1, seeds, 2))
    print("| Wrong bags |", " | ".join(f"`{system}`" for system in systems), "|")
    print("| --- " * (len(systems) + 1) + "|")
    for (kind, share), row in zip(noises, results, strict=True):
        print(f"| {share:.0%}, stating {kind} |" if share else "| None |", " | ".join(map(cell, row)), "|")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--shares", nargs="+", type=float, default=[0, 0.3, 0.5])
    parser.add_argument("--systems", nargs="+", default=SYSTEMS)
    parser.add_argument("--epochs", type=int)
    parser.add_argument("--processes", type=int, default=1)
    main(**vars(parser.parse_args()))
