"""Chunks, resume, a cluster and a store give what a plain run gives."""

import builtins
import json
import signal
import subprocess
import sys
from contextlib import ExitStack

import fsspec
import numpy as np
import polars as pl
import pytest

import factsift as fs
from factsift.cli import main
from factsift.dataset.merging import ShardMerger
from factsift.systems import scoring

SMALL = {"system": "pcnn+att", "epochs": 3, "threads": 1, "top": 40}


def run(toy_text, corpus=None, **options):
    return fs.run(corpus or toy_text["corpus"], toy_text["kb"], entities=toy_text["names"], **SMALL | options)


@pytest.fixture(scope="module")
def plain(toy_text, tmp_path_factory):
    out = tmp_path_factory.mktemp("plain")
    return run(toy_text, out=out), (out / "facts.csv").read_bytes()


def use_small_parts(monkeypatch):
    monkeypatch.setattr("factsift.formats.corpora.shards.SHARD", 1_000)
    monkeypatch.setattr(scoring, "CHUNK", 100)
    monkeypatch.setattr("factsift.facts.candidates._PAIRS_AT_ONCE", 17)
    monkeypatch.setattr("factsift.facts.candidates.BLOCK", 9)


@pytest.mark.parametrize("top", [None, 7])
def test_small_chunks_give_the_same_facts(plain, toy_text, monkeypatch, top):
    whole = plain[0].model.extract(toy_text["corpus"], kb=toy_text["kb"], top=top)
    use_small_parts(monkeypatch)
    parts = plain[0].model.extract(toy_text["corpus"], kb=toy_text["kb"], top=top)
    assert len(whole.facts) >= 7
    np.testing.assert_allclose(parts.facts["score"], whole.facts["score"], atol=1e-5)
    assert parts.facts.drop("score", "evidence").equals(whole.facts.drop("score", "evidence"))
    assert parts.tally == whole.tally


def test_a_short_text_opens_no_file_and_starts_no_process(plain, monkeypatch):
    text = "Ada0x1 Quill1 was born in Lowmere3 in 1901 ."
    first = plain[0].model.extract(text, top=1).facts
    for owner, name in (builtins, "open"), (subprocess, "Popen"), (sys.modules["os"], "open"):
        monkeypatch.setattr(owner, name, None)
    again = plain[0].model.extract(text, top=1).facts
    monkeypatch.undo()
    assert again.equals(first)
    assert again["tail"].to_list() == ["Lowmere3"]


def test_a_killed_run_goes_on_and_gives_the_same_facts(plain, toy_text, tmp_path, monkeypatch):
    script = f"""
import os, sys, factsift as fs
from factsift.systems import scoring
scoring.score_chunk = lambda *_: os.kill(os.getpid(), 9)
fs.run(*sys.argv[1:3], entities=sys.argv[3], out=sys.argv[4], **{SMALL})
"""
    inputs = [toy_text[name] for name in ("corpus", "kb", "names")]
    assert subprocess.run([sys.executable, "-c", script, *inputs, tmp_path]).returncode == -signal.SIGKILL
    assert list(tmp_path.rglob(".factsift-stage*"))
    monkeypatch.setattr("factsift.dataset.shard._Collector", None)
    monkeypatch.setattr("torch.Tensor.backward", None)
    run(toy_text, out=tmp_path)
    assert (tmp_path / "facts.csv").read_bytes() == plain[1]
    assert [path.parent.name for path in (tmp_path / ".factsift/work").glob("*/*")] == ["shelf"]


def test_the_epochs_of_other_settings_are_not_used(plain, toy_text, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("factsift.api.saved_run.save_dataset", interrupt)
        run(toy_text, out=tmp_path, seed=1)
    run(toy_text, out=tmp_path)
    assert (tmp_path / "facts.csv").read_bytes() == plain[1]


def test_two_dask_workers_give_the_same_facts_when_one_is_killed(toy_text, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    corpus, file = tmp_path / "corpus.jsonl", tmp_path / "scheduler.json"
    texts = toy_text["corpus"].read_text().split("\n\n")
    corpus.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    use_small_parts(monkeypatch)
    with ExitStack() as stack:

        def start(*arguments):
            local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local, "--scheduler-file", file]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [
            start("worker", "--nthreads", "2", "--no-nanny", "--local-directory", tmp_path) for _ in "ab"
        ]
        run(toy_text, corpus, out=tmp_path / "local")
        with distributed.Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        address, add = json.loads(file.read_bytes())["address"], ShardMerger.add
        monkeypatch.setattr(ShardMerger, "add", lambda *given: workers[0].kill() or add(*given))
        monkeypatch.setattr("factsift.dataset.shard._Collector", None)  # only this process is so disabled
        monkeypatch.setattr(scoring, "hidden_progress", None)
        run(toy_text, corpus, out=tmp_path / "dask", scheduler=address)
    assert (tmp_path / "dask/facts.jsonl").read_bytes() == (tmp_path / "local/facts.jsonl").read_bytes()


def test_input_and_output_in_a_store(plain, toy_text, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    store, at = fsspec.filesystem("memory"), f"memory://{tmp_path.name}"
    for name, key in ("text/corpus.txt", "corpus"), ("kb.csv", "kb"), ("names.csv", "names"):
        store.pipe(f"{at}/{name}", toy_text[key].read_bytes())
    inputs = [f"{at}/text", "--kb", f"{at}/kb.csv", "--entities", f"{at}/names.csv"]
    options = [word for name, value in SMALL.items() for word in (f"--{name}", str(value))]
    assert main(["run", *inputs, "--out", f"{at}/out", *options]) == 0
    assert store.cat(f"{at}/out/facts.csv") == plain[1]
    extract = ["extract", f"{at}/out", *inputs, "--top", "40", "--out"]
    assert [main([*extract, f"{at}/new.csv"]) for _ in "ab"] == [0, 0]
    assert pl.read_csv(store.cat(f"{at}/new.csv")).equals(pl.read_csv(plain[1]).drop("first_run"))
    assert fs.inspect(f"{at}/out/dataset").summary["pairs"] == len(plain[0].dataset.pairs)
    capsys.readouterr()
    store.pipe(f"{at}/mine.csv", b"mine")
    assert main([*extract, f"{at}/mine.csv"]) == 2
    for corpus in f"{at}/missing", "nosuchstore://text":
        assert main(["align", corpus, *inputs[1:], "--out", f"{at}/data"]) == 2
    causes = "factsift did not write it", "no such file", "cannot be opened"
    for cause, line in zip(causes, capsys.readouterr().err.splitlines(), strict=True):
        assert cause in line


def test_extract_says_when_the_models_tagger_is_not_in_use(plain, monkeypatch):
    monkeypatch.setitem(plain[0].model.training, "tagger", "xx_invented")
    with pytest.warns(fs.FactsiftWarning, match="tagger xx_invented, which is not in use"):
        plain[0].model.extract("Nobody is here.")


def test_train_samples_a_large_dataset_and_says_so(plain, monkeypatch):
    monkeypatch.setattr("factsift.dataset.sampling.MAX_ROWS", 200)
    dataset = plain[0].dataset
    before = dict(dataset.tally.dropped)
    model = fs.train(dataset, config={"hidden_width": 32, "name_width": 16}, epochs=3, threads=1)
    assert model.training["dropped"]["NA pairs that training did not sample"] > 100
    assert model.training["dev"]["pairs_seen_in_training"] == 0
    assert dataset.tally.dropped == before
