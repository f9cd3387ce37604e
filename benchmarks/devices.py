"""Rates on a GPU, and whether two `torchrun` processes learn as well as one.

python benchmarks/devices.py DATA [--parts systems checker torchrun] [--device cuda] [--checker NAME]
"""

import argparse
import gzip
import json
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import torch
from judging import GLOVE
lazy import transformers

import factsift as fs
from factsift.core.arrays import Array, blocks
from factsift.core.threads import thread_pool
from factsift.dataset.opening import open_data
from factsift.systems.checking.checker import Question
from factsift.systems.checking.entailment import EntailmentModel

SYSTEMS = "pcnn+att", "pcnn+c2sa", "bigru+2att", "blstm+c2sa", "sift", "transformer+att"
CHECKER = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"


def rate_of(call: Callable[[], object], n_items: int) -> float:
    """The median of three calls, after one to warm up. Each must wait for the GPU."""
    return n_items / median(timeit.repeat(call, number=1, repeat=4)[1:])


def measure_systems(data: Path, options: argparse.Namespace) -> None:
    """Training is the second of two epochs, with its scoring of dev."""
    files = [data / f"wikifb/{name}.jsonl.gz" for name in ("train", "dev", "test")]
    train, dev, test = map(open_data, files)
    for system in options.systems:
        vectors = None if system.startswith(("sift", "transformer")) else data / GLOVE
        model = fs.train(train, dev=dev, system=system, vectors=vectors, epochs=2, device=options.device)
        epoch = model.training["epochs"][-1]
        rates = (
            epoch["n_rows"] / epoch["seconds"],
            *(rate_of(partial(model.evaluate, source), len(test.rows)) for source in (test, files[2])),
        )
        print(
            "{}: rows a second: {:,.0f} trained, {:,.0f} scored, {:,.0f} read and scored".format(
                system, *rates
            ),
            f"(dev AUC {model.training['dev']['auc']:.3f})",
            flush=True,
        )


def questions_from(data: Path, n_questions: int) -> list[Question]:
    with gzip.open(data / "wikifb/dev.jsonl.gz") as lines:
        records = list(map(json.loads, lines))[:n_questions]
    claim = "{h[name]} is a part of {t[name]}.".format_map
    return [Question(" ".join(record["token"]), claim(record)) for record in records]


def plain_checker(folder: Path, device: str, dtype: torch.dtype) -> Callable[[list[Question]], Array]:
    """The same model in transformers, with batches of like length. Its first label is entailment."""
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), pad_token="[PAD]"
    )
    model = transformers.AutoModelForSequenceClassification.from_pretrained(folder, dtype=dtype).to(device)

    @torch.inference_mode()
    def check(questions: list[Question]) -> Array:
        order, logits = np.argsort([len(question.text) for question in questions]), []
        for block in blocks(len(order), 512):
            batch = [tuple(questions[at]) for at in order[block]]
            inputs = tokenizer(batch, padding=True, truncation=True, max_length=256, return_tensors="pt")
            logits.append(model(**inputs.to(device)).logits.float())
        joined = torch.cat(logits)
        return (joined[:, 0] - joined[:, 1:].logsumexp(1)).cpu().numpy()[np.argsort(order)]

    return check


def measure_checker(data: Path, options: argparse.Namespace) -> None:
    checker, questions = EntailmentModel(options.checker, device=options.device), questions_from(data, 8192)
    plain, some = plain_checker(checker.folder(), options.device, torch.float16), questions[::64]
    exact = plain_checker(checker.folder(), options.device, torch.float32)(some)
    with thread_pool(None):
        rates = (rate_of(partial(check, questions), len(questions)) for check in (checker, plain))
        print("The check: {:,.0f} questions a second, and transformers in float16 {:,.0f}".format(*rates))
        answers = checker(questions)[::64]
        others = {
            "transformers in float32": exact,
            "each question alone": np.concatenate([checker([question]) for question in some]),
            "the CPU": EntailmentModel(options.checker)(some),
        }
    print(f"The log-odds have a standard deviation of {exact.std():.2f}")
    for name, other in others.items():
        gaps = np.abs(answers - other)
        print(f"From {name} they differ by {gaps.mean():.4f}, and at most {gaps.max():.4f}", flush=True)


def measure_torchrun(data: Path, options: argparse.Namespace) -> None:
    given = [data / "nyt/train.jsonl.gz", "--dev", data / "nyt/dev.jsonl.gz", "--epochs", 2, "--threads", 1]
    launchers = {
        "One process": [],
        "Two processes": ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node=2"],
    }
    for label, launcher in launchers.items():
        aucs = []
        for seed in range(3):
            with TemporaryDirectory() as out:
                command = [*launcher, "-m", "factsift", "train", *given, "--seed", seed, "--out", out]
                subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True)
                aucs.append(json.loads(Path(out, "model.json").read_bytes())["training"]["dev"]["auc"])
        print(f"{label}, dev AUC of three seeds: {', '.join(f'{auc:.3f}' for auc in aucs)}", flush=True)


PARTS = {"systems": measure_systems, "checker": measure_checker, "torchrun": measure_torchrun}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--systems", nargs="+", default=SYSTEMS)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--checker", default=CHECKER)
    arguments = parser.parse_args()
    for part in arguments.parts:
        if part != "torchrun" and arguments.device != "cpu" and not torch.cuda.is_available():
            print(f"SKIPPED: {part}, since torch finds no GPU")
        else:
            PARTS[part](arguments.data, arguments)
