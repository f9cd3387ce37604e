"""The sixteen systems of the two papers side by side, as Markdown. It resumes where it stopped.

python benchmarks/papers.py DATA OUT [--sets gids nyt wikifb]
"""

import argparse
from pathlib import Path

from judging import GLOVE

import factsift as fs

LINEAR = "mintz,multir,mimlre"
NEURAL = (
    "pcnn+one,pcnn+att,pcnn+att+softlabel,pcnn+att+rl,pcnn+crsa,pcnn+c2sa,pcnn+c2sa-dot,"
    "bigru+att,bigru+2att,blstm+2att,blstm+crsa,blstm+c2sa,blstm+c2sa-dot"
)
ALL = {"systems": f"{LINEAR},{NEURAL}"}
# The test file, the number of seeds, and the options of each comparison.
SETS = {
    "gids": ("test", 3, [ALL]),
    "nyt": (
        "hoffmann",
        3,
        [{"systems": LINEAR, "level": "sentence"}, {"systems": NEURAL, "level": "sentence", "epochs": 4}],
    ),
    "wikifb": ("test", 1, [ALL, *(ALL | {"sentences": choice} for choice in ("one", "two", "all"))]),
}
# Each claim of the papers, as (the system said to be better, the other one).
CLAIMS = [
    ("bigru+2att", "bigru+att"),
    ("bigru+2att", "pcnn+att"),
    ("pcnn+crsa", "pcnn+att"),
    ("blstm+crsa", "blstm+2att"),
    ("pcnn+c2sa", "pcnn+crsa"),
    ("blstm+c2sa", "blstm+crsa"),
    ("pcnn+att+rl", "pcnn+att"),
    ("pcnn+att+softlabel", "pcnn+att"),
    ("pcnn+c2sa", "pcnn+att+rl"),
    ("pcnn+c2sa", "pcnn+att+softlabel"),
    ("pcnn+c2sa", "pcnn+c2sa-dot"),
    ("blstm+c2sa", "blstm+c2sa-dot"),
    *(("pcnn+att", linear) for linear in LINEAR.split(",")),
]


def main(data: Path, out: Path, sets: list[str], threads: int | None) -> None:
    for name in sets:
        test, seeds, protocols = SETS[name]
        train, dev, test = (data / name / f"{part}.jsonl.gz" for part in ("train", "dev", test))
        options = {"out": out / name, "dev": dev, "seeds": seeds, "vectors": data / GLOVE, "threads": threads}
        for protocol in protocols:
            comparison = fs.compare(train, test, **options, **protocol)
            print(f"\n## {name}: {comparison.protocol}\n\n{comparison.markdown_table()}\n", flush=True)
            for first, second, gap, low, high, _ in comparison.differences.iter_rows():
                if (second, first) in CLAIMS:
                    first, second, gap, low, high = second, first, -gap, -high, -low
                if (first, second) in CLAIMS:
                    print(f"- {first} less {second}: {gap:+.3f} ({low:+.3f} to {high:+.3f})", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--threads", type=int)
    with fs.show_progress():
        main(**vars(parser.parse_args()))
