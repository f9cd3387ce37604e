"""What every reader does with a file that is not what it should be."""

import gzip
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from factsift.core.errors import InputError
from factsift.core.tally import Tally
from factsift.dataset.align import align_corpus
from factsift.dataset.opening import open_data
from factsift.formats.vectors import read_vectors
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.mentions.lexicon import Lexicon

KB = read_knowledge_base([("Ada", "left", "Ash")], tally=Tally())
SPANS = '"h": {"id": "e1", "name": "Ada", "pos": [0, 1]}, "t": {"pos": [2, 3]}, "relation": "left"}\n'
READERS = {
    "tokens": (open_data, ('{"token": ["Ada", "left", "Ash"], ' + SPANS) * 2),
    "text": (open_data, ('{"text": "Ada left Ash", "anno_relation_list": ["left"], ' + SPANS) * 2),
    "facts": (lambda path: read_knowledge_base(path, tally=Tally()), 'head,relation,tail\na,r,"b"\nc,r,d\n'),
    "names": (lambda path: read_knowledge_base(None, path, tally=Tally()), "id,name\na,Ada\nb,Ash\n"),
    "vectors": (lambda path: read_vectors(path, set(), 9), "2 2\nada 0.1 0.2\nash 0.3 0.4\n"),
    "corpus": (
        lambda path: align_corpus(path, Lexicon(KB), Tally()),
        '{"id": 1, "title": "Ada", "text": "Ada left Ash."}\n'
        '{"text": "Bo left", "mentions": [{"start": 0, "end": 2, "id": "b"}, {"start": 3, "end": 7}]}\n',
    ),
}
each_reader = pytest.mark.parametrize(("read", "sample"), READERS.values(), ids=READERS)


@each_reader
def test_unreadable_files(tmp_path, read, sample):
    for content, message in [
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"%PDF-1.7\n", "PDF"),
        (gzip.compress(sample.encode())[:-9], "cut off"),
    ]:
        (tmp_path / "input").write_bytes(content)
        with pytest.raises(InputError, match=f"input: .*{message}"):
            read(tmp_path / "input")
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "missing")


SPLINTERS = [*"\"',[]{}-9 \n\r\0é", "", "null", "[]", '""', "1e99", "9" * 30, "\\ud800", "\\u0000", "\udcff"]


@each_reader
@settings(
    max_examples=120,
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(data=st.data())
def test_damage_never_gives_a_traceback(tmp_path, read, sample, data):
    start = data.draw(st.integers(0, len(sample)))
    damaged = (
        sample[:start]
        + data.draw(st.sampled_from(SPLINTERS))
        + sample[start + data.draw(st.integers(0, 7)) :]
    )
    (tmp_path / "input").write_bytes(damaged.encode(errors="surrogateescape"))
    with suppress(InputError):
        read(tmp_path / "input")
