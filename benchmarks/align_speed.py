"""How fast `align` reads wiki as a whole process, and what a million more names cost.

python benchmarks/align_speed.py DATA [--names 1000000] [--repeats 3]
"""

import argparse
import gzip
import json
import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from costs import cost_of_command
from shapes import SYLLABLES


def invented_names(n_names: int) -> Iterator[str]:
    """Of two or three words, 20 characters on average. One in twenty has an accent."""
    draw = random.Random(0)
    for _ in range(n_names):
        words = (
            "".join(draw.choices(SYLLABLES, k=draw.randint(2, 4))) for _ in range(draw.choice([2, 2, 3]))
        )
        name = " ".join(words).title()
        yield name.replace("e", "é", 1) if draw.random() < 0.07 else name


def count_characters(corpus: Path) -> int:
    total = 0
    for path in corpus.iterdir():
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            total += sum(len(json.loads(line)["text"]) for line in lines)
    return total


def main(data: Path, names: int, repeats: int) -> None:
    wiki = data / "wiki"
    n_characters = count_characters(wiki / "corpus")
    with TemporaryDirectory() as scratch:
        longer = Path(scratch, "entities.csv")
        with longer.open("w", encoding="utf-8") as file:
            file.write((wiki / "entities.csv").read_text("utf-8"))
            file.writelines(f"/x/{number},{name}\n" for number, name in enumerate(invented_names(names)))
        for label, table in ("wiki's names", wiki / "entities.csv"), (f"{names:,} more", longer):
            arguments = (
                "align",
                wiki / "corpus",
                "--kb",
                wiki / "facts.csv",
                "--entities",
                table,
            )
            # A new folder each time, or the finished shards would be used again.
            outs = (Path(scratch, f"{label} {repeat}") for repeat in range(repeats))
            cost = min(
                (cost_of_command([*arguments, "--out", out]) for out in outs), key=lambda cost: cost.seconds
            )
            print(
                f"{label}: {cost.seconds:.1f} s, {n_characters / cost.seconds / 1e6:.1f} million characters "
                f"a second, {cost.megabytes:,.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--names", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
