"""How many of halfkb's hidden facts `run` finds when it must find the names itself.

python benchmarks/proposed_names.py DATA [--system NAME] [--seeds 3] [--tagger NAME] [--vectors FILE]

The corpus's own mentions are removed. A fact is right if its head, relation and tail are spelt as in
hidden.csv. "Reachable" counts the hidden facts whose two entities share a sentence in the dataset.
"""

import argparse
import gzip
import json
from pathlib import Path
from typing import Any

import polars as pl
from judging import among, read_facts

import factsift as fs
from factsift.api.saved_run import Run
from factsift.evaluation.ranking import rank_metrics


def main(data: Path, seeds: int, tagger: str, **training: Any) -> None:
    with gzip.open(data / "halfkb/corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        corpus = [{"id": line["id"], "text": line["text"]} for line in map(json.loads, lines)]
    hidden = set(read_facts(data / "halfkb/hidden.csv"))
    ways = {"known names only": {"names": "listed"}, "proposed names": {"names": "proposed"}}
    if tagger:
        ways[tagger] = {"tagger": tagger}
    for way, options in ways.items():
        for seed in range(seeds):
            run = fs.run(corpus, data / "halfkb/facts.csv", top=50_000, seed=seed, **options, **training)
            print(f"{way}, seed {seed}: {_figures(run, hidden)}", flush=True)


def _figures(run: Run, hidden: set[tuple[str, str, str]]) -> str:
    ids, pairs, facts = run.dataset.entities.ids, run.dataset.pairs, run.facts
    together = {(ids[head], ids[tail]) for head, tail in zip(pairs.head, pairs.tail, strict=True)}
    hits = pl.Series(among(facts, hidden))
    found = rank_metrics(facts["score"].to_numpy(), hits.to_numpy(), len(hidden))
    listed = hits.filter(facts["score"] >= run.model.threshold)
    return (
        f"AUC {found.auc:.3f}, P@100 {found.precision_at[100]:.3f}, "
        f"reachable {sum((head, tail) in together for head, _, tail in hidden):,} of {len(hidden):,}, "
        f"found {hits[:5_000].sum():,} in the top 5,000 "
        f"({(hits & facts['new_entity'].is_not_null())[:5_000].sum():,} about new entities), "
        f"{listed.sum():,} of the {len(listed):,} above the threshold"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--system")
    parser.add_argument("--vectors")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--tagger", default="dslim/bert-base-NER", help="'' leaves the tagger out")
    parser.add_argument("--threads", type=int)
    main(**vars(parser.parse_args()))
