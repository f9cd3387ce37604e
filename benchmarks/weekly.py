"""What `run --no-training` costs after 5% more documents, beside the first run.

python benchmarks/weekly.py DATA OUT [--documents N] [further options of run]
"""

import argparse
import gzip
import json
import os
import subprocess
import sys
import time
from itertools import islice
from pathlib import Path

import polars as pl

GROWTH = 0.05


def main(data: Path, out: Path, documents: int | None, options: list[str]) -> None:
    parts = sorted((data / "wiki/corpus").iterdir())
    lines = list(
        islice(
            (line for part in parts for line in gzip.decompress(part.read_bytes()).splitlines(True)),
            documents,
        )
    )
    n_first = round(len(lines) / (1 + GROWTH))
    (texts := out / "texts").mkdir(parents=True)
    tables = ["--kb", data / "wiki/facts.csv", "--entities", data / "wiki/entities.csv"]
    command = [sys.executable, "-m", "factsift", "run", texts, *tables, "--out", out / "results", *options]
    for week, (own, flags) in enumerate([(lines[:n_first], []), (lines[n_first:], ["--no-training"])], 1):
        (texts / f"week-{week}.jsonl").write_bytes(b"".join(own))
        start, cpu = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run([*command, *flags], check=True, stdout=subprocess.DEVNULL)
        seconds, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - cpu
        first_runs = pl.read_csv(out / "results/facts.csv", columns=["first_run"])["first_run"]
        counts = json.loads((out / "results/metrics.json").read_bytes())["counts"]
        print(
            f"Week {week}, {len(own):,} more documents: {seconds:.0f} s, {cpu:.0f} s of CPU, "
            f"{counts.get('questions put to the checker', 0):,} questions. "
            f"{(first_runs == week).sum():,} of {len(first_runs):,} facts are new",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--documents", type=int, help="in both weeks together. Default: all")
    known, options = parser.parse_known_args()
    main(**vars(known), options=options)
