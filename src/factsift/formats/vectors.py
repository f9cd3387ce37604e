"""Word vectors: GloVe, word2vec as text or binary, and fastText's .vec."""

import codecs
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

import numpy as np
import polars as pl

from factsift.core.arrays import Array
from factsift.core.errors import InputError
from factsift.core.progress import step
from factsift.core.records import Vectors
from factsift.formats.files import open_bytes

MAX_WIDTH = 10_000

_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,12})\s*(#.*)?", re.DOTALL)
_LAYOUT = "Give GloVe, word2vec or fastText .vec vectors in UTF-8: a word and then its numbers on each line"
_LONGEST_LINE = 32 * MAX_WIDTH
_BATCH = 10_000


class _Choice:
    """Which of a file's words are kept, asked in the file's order."""

    def __init__(self, wanted: Collection[str], spare: int) -> None:
        self.wanted, self.spare = set(wanted), spare
        self.kept: dict[str, None] = {}

    def keeps(self, spelling: bytes, rank: int) -> bool:
        # word2vec cuts long words in the middle of a character. Such a word matches no token.
        word = spelling.decode(errors="replace").lower()
        if word in self.kept or not (rank < self.spare or word in self.wanted):
            return False
        self.kept[word] = None
        return True


def read_vectors(path: str | Path, wanted: Collection[str], spare: int) -> Vectors:
    """The vectors of the `wanted` lower-case words and of the file's first `spare` words, in file order.

    Words are lower-cased, and the first spelling in the file wins. Only the kept vectors are parsed.
    """
    path, choice = Path(path), _Choice(wanted, spare)
    with step("Reading word vectors"), open_bytes(path) as stream:
        first = stream.readline(_LONGEST_LINE).removeprefix(codecs.BOM_UTF8)
        header = _HEADER.fullmatch(first)
        width = int(header[2]) if header else len(first.split()) - 1
        if not 0 < width <= MAX_WIDTH or not (header or _is_text_row(first, width)):
            problem = f"found no vector of 1 to {MAX_WIDTH:,} numbers" if first else "the file is empty"
            raise InputError(problem, _LAYOUT, source=path, line=1 if first else None)
        if header and not _looks_like_text(stream.peek()):
            parts = list(_read_binary(stream, int(header[1]), width, choice, path))
        else:
            lines = enumerate(stream, 2) if header else enumerate(chain([first], stream), 1)
            kept = _kept_lines(lines, width, choice, int(header[1]) if header else 0, path)
            parts = [_parse(batch, width, path) for batch in iter(lambda: list(islice(kept, _BATCH)), [])]
    table = np.vstack([np.empty((0, width), np.float32), *parts])
    words = list(choice.kept)
    if not (finite := np.isfinite(table).all(axis=1)).all():
        raise InputError(f"the vector of {words[finite.argmin()]!r} is not finite", _LAYOUT, source=path)
    return Vectors(words, table)


def _is_text_row(line: bytes, width: int) -> bool:
    try:
        return len([float(field) for field in line.split()[1:]]) == width
    except ValueError:
        return False


def _looks_like_text(start: bytes) -> bool:
    return re.match(rb"\s*\S+[ \t]+[-+.\deE \t]{3,}(\r?\n|\Z)|\s*\Z", start) is not None


def _kept_lines(
    lines: Iterator[tuple[int, bytes]], width: int, choice: _Choice, n_promised: int, path: Path
) -> Iterator[tuple[int, bytes]]:
    """The line number and the numbers, with one space between them, of each kept word."""
    rank = 0
    for number, line in lines:
        line = line.rstrip()
        if not line:
            continue
        word, _, numbers = line.partition(b" ")
        if numbers.count(b" ") != width - 1:  # tabs, padding, or a word with spaces in it
            fields = line.rsplit(None, width)
            if len(fields) <= width:
                problem = f"expected a word and {width} numbers, found {len(fields)} fields"
                raise InputError(problem, "The file may be cut off: fetch it again", source=path, line=number)
            word, numbers = fields[0], b" ".join(fields[1:])
        if choice.keeps(word, rank):
            yield number, numbers
        rank += 1
    if rank < n_promised:
        raise _cut_off(path, rank, n_promised)


def _parse(lines: list[tuple[int, bytes]], width: int, path: Path) -> Array:
    schema = dict.fromkeys(map(str, range(width)), pl.Float32)
    text = b"\n".join(numbers for _, numbers in lines)
    with suppress(pl.exceptions.PolarsError):
        table = pl.read_csv(text, has_header=False, separator=" ", quote_char=None, schema=schema)
        if len(table) == len(lines):
            return table.to_numpy(order="c")
    bad = next((number for number, numbers in lines if not _is_text_row(b"word " + numbers, width)), None)
    raise InputError(f"expected {width} numbers after the word", _LAYOUT, source=path, line=bad)


def _read_binary(
    stream: io.BufferedReader, n_words: int, width: int, choice: _Choice, path: Path
) -> Iterator[Array]:
    # A vector's bytes can look like spaces and line breaks, so each is read by its length.
    size, buffer, start = 4 * width, b"", 0
    for rank in range(n_words):
        if len(buffer) - start < _LONGEST_LINE:
            buffer, start = buffer[start:] + stream.read(1 << 22), 0
        space = buffer.find(b" ", start)
        if space < 0 or space + size >= len(buffer):
            raise _cut_off(path, rank, n_words)
        if choice.keeps(buffer[start:space].lstrip(b"\n"), rank):
            yield np.frombuffer(buffer, "<f4", width, space + 1).astype(np.float32)
        start = space + 1 + size


def _cut_off(path: Path, n_found: int, n_promised: int) -> InputError:
    problem = f"the first line promises {n_promised:,} vectors, and the file is cut off after {n_found:,}"
    return InputError(problem, "Fetch it again, or correct its first line", source=path)
