"""Training and scoring rates on a GPU, and whether two `torchrun` processes learn as well as one.

python benchmarks/devices.py DATA [--parts gpu torchrun]
"""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

import factsift as fs
from factsift.core.threads import thread_pool
from factsift.dataset.opening import open_data

SYSTEMS = "pcnn+att", "pcnn+c2sa", "bigru+2att", "blstm+c2sa", "sift", "transformer+att"


def measure_gpu(data: Path) -> None:
    if not torch.cuda.is_available():
        print("SKIPPED: the GPU benchmark, since torch finds no GPU")
        return
    train, dev = (open_data(data / f"wikifb/{name}.jsonl.gz") for name in ("train", "dev"))
    print(torch.cuda.get_device_name())
    for system in SYSTEMS:
        model = fs.train(train, dev=dev, system=system, epochs=2, device="cuda")
        epoch, start = model.training["epochs"][-1], time.perf_counter()
        with thread_pool(None):
            model.scorer.score(train)
        rates = epoch["n_rows"] / epoch["seconds"], len(train.rows) / (time.perf_counter() - start)
        print("{}: trains {:,.0f} and scores {:,.0f} rows a second".format(system, *rates), flush=True)


def measure_torchrun(data: Path) -> None:
    options = [data / "nyt/train.jsonl.gz", "--dev", data / "nyt/dev.jsonl.gz", "--epochs", 2, "--threads", 1]
    launchers = {
        "One process": [],
        "Two processes": ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"],
    }
    for label, launcher in launchers.items():
        aucs = []
        for seed in range(3):
            with TemporaryDirectory() as out:
                command = [*launcher, "-m", "factsift", "train", *options, "--seed", seed, "--out", out]
                subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
                aucs.append(json.loads(Path(out, "model.json").read_bytes())["training"]["dev"]["auc"])
        print(f"{label}, dev AUC of three seeds: {', '.join(f'{auc:.3f}' for auc in aucs)}", flush=True)


PARTS = {"gpu": measure_gpu, "torchrun": measure_torchrun}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    for part in arguments.parts:
        PARTS[part](arguments.data)
