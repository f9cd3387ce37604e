"""What the survey measures. Preparing a case makes its files, and gives a command line or a call."""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import saved_as
from ceilings import Work
from prepared import TOP, Inputs
from shapes import SHAPES

import factsift as fs
from factsift.core.tally import Tally
from factsift.core.work.scratch import Scratch
from factsift.dataset.export import write_opennre_lines
from factsift.dataset.opening import open_data
from factsift.dataset.store import save_dataset
from factsift.formats.corpora.shards import Files, Reading
from factsift.formats.vectors import read_vectors
from factsift.formats.writing import write_facts, write_table
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.reviewing.report.page import write_report
from factsift.reviewing.results import read_results
from factsift.reviewing.store import VerdictStore

AWKWARD = [shape for shape in SHAPES if shape != "short prose"]
SYSTEMS = """sift sift-deep mintz multir mimlre pcnn+one pcnn+avg pcnn+att pcnn+att+softlabel pcnn+att+rl
    pcnn+crsa pcnn+c2sa pcnn+c2sa-dot cnn+att bigru+att bigru+2att blstm+2att blstm+crsa blstm+c2sa
    blstm+c2sa-dot transformer+att""".split()  # noqa: SIM905
HARD_FOR_SYSTEMS = "long sentences", "500 relations", "giant bag"
ONE_OF_EACH_KIND = "mintz", "multir", "mimlre", "pcnn+att", "pcnn+c2sa", "bigru+2att"
# For each linear system: a short training, and how many passes over the data that is.
LINEAR = {
    "mintz": ({"epochs": 5}, 6),
    "multir": ({"epochs": 5}, 5),
    "mimlre": ({"epochs": 1, "m_step_iterations": 5}, 24),
}


@dataclass(frozen=True)
class Case:
    name: str
    shape: str
    prepare: Callable[[Inputs, Path], Any]  # given an empty folder to write in
    work: Callable[[Inputs], Work]


def _copying(path: Path) -> Work:
    return Work(memory=sum(file.stat().st_size for file in [path, *path.glob("*")] if file.is_file()))


_WORK: dict[str, Callable[[Inputs], Work]] = {
    "align": lambda i: i.unpacking(i.corpus),
    "inspect": lambda i: i.unpacking(i.records()),
    "train": lambda i: i.passes("sift", train=0.9, score=0.2),
    "evaluate": lambda i: i.unpacking(i.records()) + i.passes("sift", score=1),
    "extract": lambda i: i.unpacking(i.corpus) + i.passes("sift", score=1),
    "run": lambda i: i.unpacking(i.corpus) + i.passes("sift", train=2, score=1),
    "calibrate": lambda i: _copying(i.run()),
    "compare": lambda i: i.passes("pcnn+att", train=1.8, score=2.4),
    "tune": lambda i: i.passes("pcnn+att", train=3, score=1.5),
    "attention": lambda i: _copying(i.dataset()) + _copying(i.run() / "model"),
}
_COMMANDS: dict[str, Callable[[Inputs, Path], list[object]]] = {
    "align": lambda i, out: [*i.text, "--out", out],
    "inspect": lambda i, out: [i.records()],
    "train": lambda i, out: [i.dataset(), *i.training(out)],
    "evaluate": lambda i, out: [i.run(), i.records()],
    "extract": lambda i, out: [i.run(), i.corpus, "--top", TOP, "--out", out / "facts.csv"],
    "run": lambda i, out: [*i.text, "--top", TOP, *i.training(out)],
    "calibrate": lambda i, out: [i.run(), "--verdicts", i.verdicts()],
    "compare": lambda i, out: [i.dataset(), i.dataset(), "--systems=pcnn+att,pcnn+c2sa", *i.training(out)],
    "tune": lambda i, out: [i.dataset(), "--system=pcnn+att", "--grid", i.grid(), *i.training(out)],
    "attention": lambda i, out: [i.run(), i.run(), *(f"--{role}={id_}" for role, id_ in i.fact().items())],
}
_ON_EVERY_SHAPE = "align", "inspect", "train", "evaluate", "extract", "run"


def commands() -> Iterator[Case]:
    def prepare(name: str, inputs: Inputs, out: Path) -> list[object]:
        return [name, *_COMMANDS[name](inputs, out)]

    for name in _COMMANDS:
        for shape in AWKWARD if name in _ON_EVERY_SHAPE else ["prose"]:
            yield Case(name, shape, partial(prepare, name), _WORK[name])


def _texts(inputs: Inputs) -> list[str]:
    return pl.read_ndjson(inputs.corpus)["text"].to_list()


def _tables(inputs: Inputs) -> dict[str, pl.DataFrame]:
    return {"kb": pl.read_csv(inputs.facts), "entities": pl.read_csv(inputs.names)}


def _inspect(records: pl.DataFrame) -> object:
    return fs.inspect(records).as_dict()


_VERBS: dict[str, Callable[[Inputs], Callable[[], object]]] = {
    "align": lambda i: partial(fs.align, _texts(i), **_tables(i)),
    "inspect": lambda i: partial(_inspect, pl.read_ndjson(i.records())),
    "train": lambda i: partial(fs.train, open_data(i.dataset()), epochs=i.epochs),
    "evaluate": lambda i: partial(fs.load(i.run()).evaluate, pl.read_ndjson(i.records()).to_dicts()),
    "extract": lambda i: partial(fs.load(i.run()).extract, _texts(i), top=TOP),
    "run": lambda i: partial(fs.run, _texts(i), **_tables(i), epochs=i.epochs, top=TOP),
    "calibrate": lambda i: partial(fs.calibrate, i.run(), pl.read_csv(i.verdicts())),
    "compare": lambda i: partial(
        fs.compare, *[open_data(i.dataset())] * 2, "pcnn+att,pcnn+c2sa", epochs=i.epochs
    ),
    "tune": lambda i: partial(fs.tune, open_data(i.dataset()), i.grid(), system="pcnn+att", epochs=i.epochs),
    "attention": lambda i: partial(fs.load(i.run()).attention, open_data(i.dataset()), **i.fact()),
}


def verbs() -> Iterator[Case]:
    """From lists, data frames and loaded models, with nothing written."""
    for name, prepare in _VERBS.items():
        yield Case(f"fs.{name}", "prose", lambda i, out, prepare=prepare: prepare(i), _WORK[name])


def systems() -> Iterator[Case]:
    """Training, and then scoring the same rows."""

    def prepare(system: str, inputs: Inputs, out: Path) -> Callable[[], object]:
        dataset = open_data(inputs.dataset())
        config = LINEAR[system][0] if system in LINEAR else {"epochs": inputs.epochs}
        return lambda: fs.train(dataset, system=system, config=config).evaluate(dataset).metrics

    for system in SYSTEMS:
        n_passes = LINEAR[system][1] if system in LINEAR else 1
        work = partial(Inputs.passes, system=system, train=0.9 * n_passes, score=1.2)
        for shape in ["short prose", *(HARD_FOR_SYSTEMS if system in ONE_OF_EACH_KIND else [])]:
            yield Case(system, shape, partial(prepare, system), work)


def _read_corpus(path: Path) -> None:
    deque(Files({path: path.name}, Reading()).documents(Tally()), maxlen=0)


def _reading(name: str, file_of: Callable[[Inputs], Path], read: Callable[[Path], object]) -> Case:
    def work(inputs: Inputs) -> Work:
        return inputs.unpacking(inputs.corpus) if ".jsonl." in name else _copying(file_of(inputs))

    return Case(name, "prose", lambda inputs, out: partial(read, file_of(inputs)), work)


def _saved(
    name: str, save: saved_as.Saver, content: Callable[[Inputs], pl.DataFrame], inputs: Inputs
) -> Path:
    return inputs.made(name, lambda path: save(content(inputs), path))


def readers() -> Iterator[Case]:
    kinds = [
        (saved_as.CORPORA, lambda i: pl.read_ndjson(i.corpus), _read_corpus),
        (saved_as.RECORDS, lambda i: pl.read_ndjson(i.records()), open_data),
        (
            saved_as.TABLES,
            lambda i: saved_as.invent_facts(i.n_lines),
            partial(read_knowledge_base, tally=Tally()),
        ),
        (
            saved_as.VECTORS,
            lambda i: saved_as.invent_vectors(i.n_lines),
            partial(read_vectors, wanted=(), spare=50_000),
        ),
    ]
    for savers, content, read in kinds:
        for name, save in savers.items():
            yield _reading(name, partial(_saved, name, save, content), read)
    yield _reading("a dataset", Inputs.dataset, open_data)
    yield _reading("a model", lambda i: i.run() / "model", lambda path: fs.load(path))


def _writing(name: str, prepare: Callable[[Inputs, Path], Callable[[], object]]) -> Case:
    def work(inputs: Inputs) -> Work:
        return _copying(inputs.made(f"written {name}", lambda path: prepare(inputs, path)()))

    return Case(name, "prose", lambda inputs, out: prepare(inputs, out / name), work)


def writers() -> Iterator[Case]:
    for name in "facts.csv", "facts.csv.gz", "facts.jsonl", "facts.parquet", "facts.nt":
        yield _writing(name, lambda i, path: partial(write_facts, read_results(i.run()).facts, path))
    yield _writing(
        "report.html", lambda i, path: partial(write_report, path, read_results(i.run()), VerdictStore(None))
    )
    yield _writing(
        "predictions.csv",
        lambda i, path: partial(write_table, fs.evaluate(i.run(), i.run()).predictions, path),
    )
    yield _writing(
        "rows.jsonl", lambda i, path: partial(write_opennre_lines, open_data(i.dataset()), path, Scratch())
    )
    yield _writing("a dataset", lambda i, path: partial(save_dataset, open_data(i.dataset()), path))
    yield _writing("a model", lambda i, path: partial(fs.load(i.run()).save, path))


PARTS = {part.__name__: part for part in (commands, verbs, systems, readers, writers)}
