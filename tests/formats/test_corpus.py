import gzip
import os
from pathlib import Path

import polars as pl
import pytest

from factsift.core.errors import InputError
from factsift.core.output.staging import staged_file
from factsift.core.tally import Tally
from factsift.core.work.result_cache import ResultCache
from factsift.formats.corpora.documents import PASSAGE
from factsift.formats.corpora.shards import Reading
from factsift.formats.corpora.tasks import CorpusTasks


def read(corpus, tally=None):
    tally = tally or Tally()
    plan = CorpusTasks(corpus, Reading(), tally)
    next(plan.opening())
    return [document for task in plan.tasks(ResultCache(None)) for document in task.make().documents(tally)]


def test_a_folder(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/a.txt.gz").write_bytes(gzip.compress(b"Packed."))
    (tmp_path / "b.txt").write_text('\n{"id": 7, "text": "One."}\n\n{"text": "Two."}\n')
    (tmp_path / "a.txt").write_bytes(b"\xef\xbb\xbf{{Plain}}\r\ntext.")
    for name, content in {
        ".hidden.txt": "No.",
        "facts.csv": "a,r,b",
        "empty.txt": "",
        "photo.png": "?",
    }.items():
        (tmp_path / name).write_text(content)
    with staged_file(tmp_path / "facts.jsonl") as path:
        path.write_text('{"head": "a"}')
    tally = Tally()
    assert [(document.id, document.text) for document in read(tmp_path, tally)] == [
        ("a.txt", "{{Plain}}\r\ntext."),
        ("7", "One."),
        ("b.txt:4", "Two."),
        ("sub/a.txt.gz", "Packed."),
    ]
    assert tally.examples == {
        "tables with no text column": ["facts.csv"],
        "files of no corpus format": ["photo.png"],
        "files that factsift wrote": ["facts.jsonl"],
        "empty documents": ["empty.txt"],
    }


def test_lists_and_frames(tmp_path):
    (tmp_path / "a.txt").write_text("One.")
    for corpus in (["One."], [{"text": "One."}], pl.DataFrame({"text": ["One."]}), [str(tmp_path / "a.txt")]):
        assert [document.text for document in read(corpus)] == ["One."]
    with pytest.raises(InputError, match="no such file"):
        read([str(tmp_path / "a.txt"), "missing.txt"])


def test_a_long_text_is_cut_between_sentences():
    text = "Ada left Ash. " * 20_000
    passages = read([text])
    assert "".join(passage.text for passage in passages) == text
    for passage in passages:
        assert len(passage.text) <= PASSAGE
        assert text.startswith("Ada left", passage.start)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('{"body": "One."}', "its keys: body"),
        ('[{"text": "One."}]', "found a list"),
        ('{"text": "One.", "mentions": [{"start": 2, "end": 9}]}', "from 2 to 9"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    (tmp_path / "a.jsonl").write_text(f'{{"text": "Fine."}}\n{line}\n')
    with pytest.raises(InputError, match=f"a.jsonl, line 2: .*{message}"):
        read(tmp_path / "a.jsonl")


def test_links_to_folders_are_followed_once(tmp_path):
    for name in ("corpus/real/a.txt", "elsewhere/b.txt", "beside.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name)
    corpus, tally = tmp_path / "corpus", Tally()
    for name, target in {"again": "real", "more": "../elsewhere", "real/loop": "..", "up": ".."}.items():
        (corpus / name).symlink_to(target)
    os.mkfifo(corpus / "pipe")
    assert [document.id for document in read(corpus, tally)] == ["more/b.txt", "real/a.txt"]
    assert tally.dropped == {"links that loop or repeat a folder": 3, "pipes, sockets and devices": 1}


@pytest.mark.parametrize("target", ["gone.txt", "link.txt"])
def test_a_broken_link_is_refused(tmp_path, target):
    (tmp_path / "a.txt").write_text("One.")
    (tmp_path / "link.txt").symlink_to(target)
    with pytest.raises(InputError, match=f"link.txt.*link to {target} is broken"):
        read(tmp_path)


@pytest.mark.parametrize(("method", "name"), [("iterdir", "sub"), ("stat", "b.txt"), ("open", "b.txt")])
def test_what_cannot_be_read_is_refused(tmp_path, monkeypatch, method, name):
    (tmp_path / "sub").mkdir()
    (tmp_path / "a.txt").write_text("One.")
    (tmp_path / "sub/b.txt").write_text("Two.")
    allowed = getattr(Path, method)

    def denied(path, *arguments, **options):
        if path.name == name:
            raise PermissionError(13, "Permission denied")
        return allowed(path, *arguments, **options)

    monkeypatch.setattr(Path, method, denied)
    with pytest.raises(InputError, match=f"{name}.*cannot be read: Permission denied"):
        read(tmp_path)
