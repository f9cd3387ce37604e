import gzip

import numpy as np
import pytest

from factsift.core.errors import InputError
from factsift.formats.vectors import read_vectors

GLOVE = b"the 1 2\nAsh 3 4\nash 0 0\n. . . 0 0\nelm 0 0\nzo\xc3\xab 5 6e0\n"


def binary(separator):
    rows = [line.rsplit(None, 2) for line in GLOVE.replace(b". . .", b"...").splitlines()]
    # The unwanted vectors are made of bytes that look like spaces and line breaks.
    vectors = [b" \n \n\n \n " if row[1] == b"0" else np.array(row[1:], "<f4").tobytes() for row in rows]
    return b"6 2\n" + b"".join(
        row[0] + b" " + vector + separator for row, vector in zip(rows, vectors, strict=True)
    )


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        gzip.compress(GLOVE, mtime=0),
        b"\xef\xbb\xbf" + GLOVE.replace(b"\n", b"\r\n\r\n"),
        GLOVE.replace(b" ", b"\t"),
        b"6 2 #File: vec.bin\n" + GLOVE.replace(b"\n", b" \n"),
        binary(b""),
        binary(b"\n"),
    ],
)
def test_wanted_and_spare_words_in_every_format(tmp_path, content):
    (tmp_path / "vectors").write_bytes(content)
    vectors = read_vectors(tmp_path / "vectors", {"ash", "zoë", ".", "oak"}, spare=1)
    assert vectors.words == ["the", "ash", "zoë"]
    assert vectors.table.dtype == np.float32
    assert vectors.table.tolist() == [[1, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"head,relation,tail\n", "line 1"),
        (b"the 1 2\nash 3\n", "line 2"),
        (b"the 1 2\nash 3 x\n", "line 2"),
        (b"the 1 2\nash 3 nan\n", "'ash' is not finite"),
        (b"9 2\n" + GLOVE, "cut off after 6"),
        (binary(b"")[:-1], "cut off after 5"),
    ],
)
def test_bad_vectors(tmp_path, content, message):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / "vectors", set(), spare=9)
