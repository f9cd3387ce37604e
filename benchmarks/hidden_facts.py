"""How well `run` finds the half of halfkb's facts that it was not given.

python benchmarks/hidden_facts.py DATA [--system sift] [--seeds 3]
"""

import argparse
from pathlib import Path

import polars as pl
from measuring import GLOVE

import factsift as fs
from factsift.evaluation.ranking import rank_metrics


def main(data: Path, system: str, seeds: int) -> None:
    corpus, known = data / "halfkb/corpus.jsonl.gz", data / "halfkb/facts.csv"
    hidden = set(pl.read_csv(data / "halfkb/hidden.csv", infer_schema=False).iter_rows())
    for vectors in data / GLOVE, None:
        for seed in range(seeds):
            facts = fs.run(corpus, known, top=50_000, system=system, vectors=vectors, seed=seed).facts
            hits = pl.Series(fact in hidden for fact in facts.select("head", "relation", "tail").iter_rows())
            found = rank_metrics(facts["score"].to_numpy(), hits.to_numpy(), len(hidden))
            print(
                f"{system}, {'GloVe' if vectors else 'no vectors'}, seed {seed}: "
                f"AUC {found.auc:.3f}, P@100 {found.precision_at[100]:.3f}, "
                f"P@1000 {found.precision_at[1000]:.3f}",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--system", default="sift")
    parser.add_argument("--seeds", type=int, default=3)
    main(**vars(parser.parse_args()))
