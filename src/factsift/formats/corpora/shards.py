"""The parts into which a corpus is cut. Each can be read on its own, in any process."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factsift.core.errors import InputError
from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document, batches_of
from factsift.formats.corpora.fields import Fields
from factsift.formats.corpora.recognition import format_of, of_records, open_file, read_file
from factsift.formats.files import is_packed
from factsift.formats.items import Origin
from factsift.formats.json_values import is_indented, read_json_lines
from factsift.formats.lines import MAX_LINE, codec_of, opening_of

SHARD = 8_000_000
"""About so many bytes of text make a shard."""


@dataclass(frozen=True)
class Reading:
    encoding: str = "utf-8"
    text_column: str | None = None


@dataclass(frozen=True)
class Files:
    """Whole files, each with its short name."""

    files: dict[Path, str]
    reading: Reading

    def documents(self, tally: Tally) -> Iterator[Document]:
        fields = Fields(self.reading.text_column, tally)
        for path, name in self.files.items():
            with open_file(path) as stream:
                yield from with_text(
                    read_file(stream, path, name, self.reading.encoding, fields, tally), tally
                )


@dataclass(frozen=True)
class Lines:
    """A range of bytes in a file of JSON lines."""

    path: Path
    name: str
    start: int
    size: int
    first_line: int
    reading: Reading
    unpacked: bytes | None  # the range itself, if the file is compressed and so has no place to seek

    def documents(self, tally: Tally) -> Iterator[Document]:
        if (content := self.unpacked) is None:
            with open_file(self.path) as stream:
                stream.seek(self.start)
                content = stream.read(self.size)
        part: Any = io.BufferedReader(io.BytesIO(content))
        records = read_json_lines(part, self.path, self.reading.encoding, self.first_line)
        fields = Fields(self.reading.text_column, tally)
        return with_text(of_records(records, self.name, Origin(self.path), fields), tally)


@dataclass(frozen=True)
class Documents:
    """Documents that had to be read in order, and what their reader counted."""

    read: list[Document]
    counted: Tally

    def documents(self, tally: Tally) -> Iterator[Document]:
        tally.add(self.counted)
        return iter(self.read)


Shard = Files | Lines | Documents


def with_text(documents: Iterable[Document], tally: Tally) -> Iterator[Document]:
    for document in documents:
        if document.text and not document.text.isspace():
            yield document
        elif not document.start:
            tally.drop("empty documents", examples=[document.id])


def cut_file(path: Path, name: str, reading: Reading) -> Iterator[tuple[Shard, int]]:
    """The shards of one large file, each with its size."""
    with open_file(path) as stream:
        if _has_json_lines(stream, path, reading.encoding):
            start, line = 0, 1
            while block := stream.read(SHARD) + stream.readline(4 * MAX_LINE):
                if not block.endswith(b"\n") and stream.peek(1):
                    problem = f"a line has more than {MAX_LINE:,} characters"
                    raise InputError(problem, "Split it into shorter lines", source=path)
                unpacked = block if is_packed(stream) else None
                yield Lines(path, name, start, len(block), line, reading, unpacked), len(block)
                start, line = start + len(block), line + _count_lines(block)
            return
    tally = Tally()
    yield from cut_stream(Files({path: name}, reading).documents(tally), tally)


def cut_stream(documents: Iterable[Document], tally: Tally) -> Iterator[tuple[Shard, int]]:
    """`tally` is the one that the reader of `documents` counts in."""
    for batch in batches_of(documents, SHARD):
        yield Documents(batch, tally.take()), sum(len(document.text) for document in batch)


def _has_json_lines(stream: io.BufferedReader, path: Path, encoding: str) -> bool:
    return (
        format_of(stream, path, encoding) == "json"
        and not is_indented(opening_of(stream, encoding))
        and codec_of(stream.peek(), encoding).startswith("utf-8")
        and (b"\n" in stream.peek() or b"\r" not in stream.peek())
    )


def _count_lines(block: bytes) -> int:
    return block.count(b"\n") + (block.count(b"\r") - block.count(b"\r\n") if b"\r" in block else 0)
