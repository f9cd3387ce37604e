"""What a review is worth on halfkb, with `hidden.csv` in the place of the person.

python benchmarks/review.py DATA [--parts precision doubts learning] [--draws 20] [--seed 0] [--threads N]
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from judging import Fact, among, auroc, read_facts, triples

import factsift as fs
from factsift.api.saved_run import Run
from factsift.core.records import Dataset
from factsift.evaluation.ranking import rank_metrics
from factsift.kb.relations import mirror_facts
from factsift.reviewing.estimation import Answers, precision_of_top
from factsift.reviewing.sampling import draw_places, draw_review

PARTS = "precision", "doubts", "learning"
TOP, FALSE_SHARE = 50_000, 0.05


def main(data: Path, parts: list[str], draws: int, seed: int, threads: int | None) -> None:
    known, hidden = (read_facts(data / f"halfkb/{name}.csv") for name in ("facts", "hidden"))
    run = partial(fs.run, data / "halfkb/corpus.jsonl.gz", top=TOP, seed=seed, threads=threads)
    first, truth = run(known), set(hidden)
    if "precision" in parts:
        measure_precision(first, truth, draws)
    if "doubts" in parts:
        false = false_facts(first.dataset, {*known, *hidden}, round(FALSE_SHARE * len(known)), seed)
        measure_doubts(run([*known, *false]), set(false))
    if "learning" in parts:
        measure_learning(first, partial(run, known), truth, seed)


def measure_precision(first: Run, hidden: set[Fact], n_draws: int) -> None:
    """On the list that `run` gives by default, and on a long one, whose draw is spread more thinly."""
    hits = among(first.facts, hidden)
    truth = hits[:1000].mean()
    for n_facts in int((first.facts["score"] >= first.model.threshold).sum()), len(hits):
        draws = [draw_places(n_facts, np.random.default_rng(seed)) for seed in range(n_draws)]
        shares = [precision_of_top(Answers(places, hits[places].astype(float)), 1000) for places in draws]
        print(
            f"A list of {n_facts:,}: the top 1,000 have precision {truth:.3f}. Over {n_draws} draws the "
            f"estimate is off by {100 * np.mean([abs(s.estimate - truth) for s in shares]):.1f} points, and "
            f"the interval, {100 * np.mean([s.high - s.low for s in shares]):.0f} points wide, "
            f"holds it {sum(s.low <= truth <= s.high for s in shares)} times",
            flush=True,
        )


def false_facts(dataset: Dataset, true: set[Fact], n: int, seed: int) -> list[Fact]:
    """Each copies the relation and entity types of a random known fact, so that only the text can tell."""
    rng, ids, types = np.random.default_rng(seed), dataset.entities.ids, np.array(dataset.entities.types)
    heads, tails = dataset.pairs.head, dataset.pairs.tail
    false: dict[Fact, None] = {}
    while len(false) < n:
        model, relation = rng.choice(dataset.labels)
        pair = rng.choice(
            np.flatnonzero((types[heads] == types[heads[model]]) & (types[tails] == types[tails[model]]))
        )
        if (fact := (ids[heads[pair]], dataset.relations[relation], ids[tails[pair]])) not in true:
            false[fact] = None
    return list(false)


def measure_doubts(noisy: Run, false: set[Fact]) -> None:
    is_false, scores = among(noisy.doubts, false), noisy.doubts["score"].to_numpy()
    print(
        f"Doubts: AUROC {auroc(scores, ~is_false):.3f} for {is_false.sum()} false facts "
        f"among {len(scores):,}; {is_false[:100].sum()} of the first 100 are false",
        flush=True,
    )


def measure_learning(first: Run, run: Callable[..., Run], hidden: set[Fact], seed: int) -> None:
    """The verdicts are those of one draw from the default list, or of several. Judged facts do not count."""
    listed = first.facts.filter(pl.col("score") >= first.model.threshold)
    facts, judged = triples(listed), {}
    for n_verdicts in 100, 500:
        while len(judged) < n_verdicts:
            drawn = draw_review(listed, first.doubts, seed + len(judged))["facts"]
            judged |= dict.fromkeys(facts[place] for place in drawn)
        chosen = list(judged)[:n_verdicts]
        second = run(verdicts=[(*fact, "yes" if fact in hidden else "no") for fact in chosen])
        # An accepted fact takes its mirror off the list, which is no loss.
        gone = {*chosen, *mirrors(second.dataset)} - mirrors(first.dataset)
        for label, result in ("without them", first), ("with them", second):
            rest = result.facts.filter(~among(result.facts, gone))
            found = rank_metrics(rest["score"].to_numpy(), among(rest, hidden), len(hidden - gone))
            print(
                f"{n_verdicts} verdicts, the other facts {label}: AUC {found.auc:.3f}, "
                f"P@100 {found.precision_at[100]:.3f}, P@1000 {found.precision_at[1000]:.3f}",
                flush=True,
            )


def mirrors(dataset: Dataset) -> set[Fact]:
    ids, relations = dataset.entities.ids, dataset.relations
    return {
        (ids[head], relations[relation], ids[tail]) for head, relation, tail in mirror_facts(dataset.facts)
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int)
    main(**vars(parser.parse_args()))
