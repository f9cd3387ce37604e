"""Wherever the shards end and whoever aligns them, the dataset is the same."""

import gzip
import json
import os
import subprocess
import sys

import pytest

import factsift as fs
from factsift.core.work.fingerprints import fingerprint
from factsift.dataset import align
from factsift.formats.corpora import tasks as plan

PEOPLE, TOWNS = [f"Ada Quill{n}" for n in range(30)], [f"Lowmere{n}" for n in range(7)]
FACTS = [(person, "born_in", TOWNS[n % 7]) for n, person in enumerate(PEOPLE[:10])]
NAMES = [(name, name, "person") for name in PEOPLE[:15]] + [(name, name, "town") for name in TOWNS[:5]]


def document(n):
    person, town = PEOPLE[n % 30], TOWNS[n % 7]
    text = f"{person} was born in {town} in the spring. It is said that {PEOPLE[n % 4]} saw Zoë Rusk there."
    given = [{"start": 0, "end": 3, "id": f"g{(n + k) % 9}", "type": f"t{n % 2}"} for k in (1, 0)]
    given.append({"start": 4, "end": 9, "id": "Lowmere1"})
    return {"text": "" if n == 77 else text} | ({"mentions": given} if n % 11 == 3 else {})


LINES = [json.dumps(document(n)) + "\r\n" for n in [*range(150), 5, 6]]


def aligned(corpus, **options):
    dataset = fs.align(corpus, FACTS, entities=NAMES, names="proposed", **{"threads": 1} | options)
    return fingerprint(dataset.content), dataset.tally


def use_small_shards(monkeypatch):
    monkeypatch.setattr("factsift.formats.corpora.shards.SHARD", 2_000)
    monkeypatch.setattr("factsift.core.arrays.BLOCK", 50)
    monkeypatch.setattr("factsift.core.work.scratch.IN_MEMORY", 300)


@pytest.fixture
def done(monkeypatch):
    """The shards that this process aligns."""
    done, real = [], align.align_shard
    monkeypatch.setattr(
        align, "align_shard", lambda search, shard, **more: done.append(shard) or real(search, shard, **more)
    )
    return done


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "corpus").mkdir()
    for part in range(3):
        (tmp_path / f"corpus/{part}.jsonl").write_text("".join(LINES[10 * part : 10 * part + 10]))
    return tmp_path / "corpus"


@pytest.mark.parametrize("kind", ["Lines", "packed", "Documents", "Files", "items"])
def test_where_the_shards_end_makes_no_difference(tmp_path, monkeypatch, done, kind):
    content, corpus = "".join(LINES).encode(), tmp_path
    if kind == "Lines":
        (tmp_path / "a.jsonl").write_bytes(content)
    elif kind == "packed":
        (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(content, 0))
        kind = "Lines"
    elif kind == "Documents":
        (tmp_path / "a.json").write_text(f"[{','.join(LINES)}]")
    elif kind == "Files":
        for number, line in enumerate(LINES):
            (tmp_path / f"{number:03}.jsonl").write_text(line)
    else:
        corpus, kind = list(map(json.loads, LINES)), "Documents"
    whole = aligned(corpus)
    assert len(done) == 1
    use_small_shards(monkeypatch)
    assert aligned(iter(corpus) if isinstance(corpus, list) else corpus) == whole
    assert len(done) > 6
    assert type(done[-1]).__name__ == kind
    assert (whole[1].counts["documents"], whole[1].dropped["duplicate documents"]) == (149, 2)
    assert whole[1].dropped["duplicate sentences"] > 100


def test_worker_processes_need_no_guard_and_no_torch_and_give_the_same(tmp_path):
    (tmp_path / "a.jsonl").write_text("".join(LINES))
    (tmp_path / "bad.jsonl").write_text("".join(LINES) + "{oops\n")
    (tmp_path / "torch.py").write_text("raise SystemExit('torch was imported')")
    (tmp_path / "script.py").write_text(f"""
import factsift as fs, psutil
from factsift.dataset import align
from factsift.dataset import merging
from factsift.formats.corpora import shards
from factsift.mentions import sample
shards.SHARD, align._BYTES_A_NAME, add, workers = 2_000, 0, merging.ShardMerger.add, set()
merging.ShardMerger.add = lambda *given: workers.update(psutil.Process().children()) or add(*given)
options = dict(kb={FACTS}, entities={NAMES}, names="proposed", threads=2)
fs.align("a.jsonl", out="out", **options)
print(len(workers) >= 2)
sample.SAMPLE = 100
try:
    fs.align("bad.jsonl", **options)
except fs.InputError as error:
    print(error.line, str(error)[:43])
""")
    command, env = (
        [sys.executable, "-W", "ignore:Relations with too few", "script.py"],
        os.environ | {"PYTHONPATH": str(tmp_path)},
    )
    result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert (result.stdout, result.stderr) == ("True\n153 bad.jsonl, line 153: this is not valid JSON\n", "")
    assert fingerprint(fs.inspect(tmp_path / "out").dataset.content) == aligned(tmp_path / "a.jsonl")[0]


def test_only_added_and_changed_files_are_read(folder, tmp_path, monkeypatch, done):
    use_small_shards(monkeypatch)
    monkeypatch.setattr("factsift.mentions.sample.SAMPLE", 500)

    def read(**options):
        done.clear()
        result = aligned(folder, out=tmp_path / "out", **options)
        names = [path.name for shard in done for path in shard.files]
        assert result == aligned(folder, **options)
        return names

    assert read() == ["0.jsonl", "1.jsonl", "2.jsonl"]
    assert read() == []
    (folder / "3.jsonl").write_text("".join(LINES[30:40]))
    assert read() == ["3.jsonl"]
    before = (changed := folder / "1.jsonl").stat()
    changed.write_text(changed.read_text().replace("spring", "winter"))
    os.utime(changed, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert read() == ["1.jsonl"]
    assert len(read(encoding="cp1252")) == 4
    assert len(list((tmp_path / "out/.factsift/work/shelf").iterdir())) == 4  # stale work is gone


def test_other_facts_are_noticed(folder, tmp_path, done):
    for facts in FACTS, FACTS[:5]:
        assert len(fs.align(folder, facts, out=tmp_path / "out").facts) == len(facts)
    assert len(done) == 2


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_one_large_file_goes_on_from_its_last_shard(tmp_path, monkeypatch, done, failure):
    use_small_shards(monkeypatch)
    (corpus := tmp_path / "a.jsonl.gz").write_bytes(gzip.compress("".join(LINES).encode(), 0))
    expected, n_shards, real = aligned(corpus), len(done), align.align_shard

    def fail_at_the_fourth(*given, **more):
        if len(done) == 3:
            raise failure
        return real(*given, **more)

    done.clear()
    with (
        monkeypatch.context() as patch,
        pytest.raises((KeyboardInterrupt, fs.OutputError), match=r"^$|Free some"),
    ):
        patch.setattr(align, "align_shard", fail_at_the_fourth)
        aligned(corpus, out=tmp_path / "out")
    assert aligned(corpus, out=tmp_path / "out") == expected
    assert len(done) == n_shards
    monkeypatch.setattr(plan, "cut_file", lambda *_: iter([]))  # now it is not even cut
    assert aligned(corpus, out=tmp_path / "out") == expected


def test_bad_input_leaves_no_work_behind(folder, tmp_path):
    with pytest.raises(fs.InputError, match="is found in the text"):
        fs.align(folder / "0.jsonl", [("Bo", "met", "Cy")], out=tmp_path / "out")
    assert not (tmp_path / "out").exists()
