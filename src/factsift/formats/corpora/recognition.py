"""One file of a corpus: which format it has, and its documents."""

import io
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Literal

from factsift.core.errors import InputError
from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document, passages
from factsift.formats.corpora.fields import Fields, NoTextError
from factsift.formats.corpora.markup import is_html, read_html, read_markdown
from factsift.formats.corpora.office import read_pdf, read_word
from factsift.formats.corpora.pubtator import is_pubtator, read_pubtator
from factsift.formats.corpora.wikiextractor import is_wikiextractor, read_wikiextractor
from factsift.formats.files import PDF, ZIP, open_bytes
from factsift.formats.folders import (
    HTML_SUFFIXES,
    JSON_SUFFIXES,
    MARKDOWN_SUFFIXES,
    TABLE_SUFFIXES,
    suffix_of,
)
from factsift.formats.items import Origin
from factsift.formats.json_values import looks_like_json, read_json_values
from factsift.formats.lines import decode_lines, opening_of
from factsift.formats.parquet import is_parquet, read_parquet

Format = Literal[
    "pdf", "word", "parquet", "json", "pubtator", "wikiextractor", "html", "markdown", "csv", "text"
]
RECORD_FORMATS = ("parquet", "json", "csv")


def open_file(path: Path) -> AbstractContextManager[io.BufferedReader]:
    return open_bytes(path, accept=(PDF, ZIP))


def format_of(stream: io.BufferedReader, path: Path, encoding: str) -> Format:
    """By the content where that can tell, since `.txt` may hold anything."""
    opening, suffix = opening_of(stream, encoding), suffix_of(path)
    signs: dict[Format, bool] = {
        "pdf": stream.peek().startswith(PDF) or suffix == ".pdf",
        "word": stream.peek().startswith(ZIP) or suffix == ".docx",
        "parquet": is_parquet(stream) or suffix == ".parquet",
        "json": looks_like_json(opening) or suffix in JSON_SUFFIXES,
        "pubtator": is_pubtator(opening) or suffix == ".pubtator",
        "wikiextractor": is_wikiextractor(opening),
        "markdown": suffix in MARKDOWN_SUFFIXES,
        "html": is_html(opening) or suffix in HTML_SUFFIXES,
        "csv": suffix in TABLE_SUFFIXES,
    }
    return next((name for name, fits in signs.items() if fits), "text")


def read_file(
    stream: io.BufferedReader, path: Path, name: str, encoding: str, fields: Fields, tally: Tally
) -> Iterator[Document]:
    """`name` is the id of a document that has none, or the start of it."""
    origin, lines = Origin(path), decode_lines(stream, path, encoding)
    match format_of(stream, path, encoding):
        case "pdf":
            return read_pdf(stream, path, name, tally)
        case "word":
            return read_word(stream, path, name)
        case "parquet":
            batches = read_parquet(stream, origin, lambda names: fields.columns_among(names, origin))
            rows = (row for batch in batches for row in batch.iter_rows(named=True))
            return of_records(enumerate(rows, 1), name, origin, fields)
        case "json":
            return of_records(read_json_values(stream, path, encoding), name, origin, fields)
        case "csv":
            return of_records(fields.of_table(lines, origin), name, origin, fields)
        case "pubtator":
            return read_pubtator(lines, origin, tally)
        case "wikiextractor":
            return read_wikiextractor(lines, origin)
        case "html":
            return read_html(stream, path, name, encoding)
        case "markdown":
            return read_markdown(stream, path, name, encoding)
        case "text":
            return passages(name, "", lines)


def lacks_text(path: Path, encoding: str, fields: Fields) -> bool:
    """Whether the file is a table with no column of text, such as the facts that lie beside a corpus."""
    if suffix_of(path) not in TABLE_SUFFIXES:
        return False
    try:
        with open_bytes(path) as stream:
            return next(read_file(stream, path, "", encoding, fields, Tally()), None) is None
    except InputError as error:
        return isinstance(error, NoTextError)


def of_records(
    records: Iterable[tuple[int, Any]], name: str, origin: Origin, fields: Fields
) -> Iterator[Document]:
    last = None
    for count, (number, record) in enumerate(records, 1):
        # The items of an array may share a line.
        default_id = f"{name}:{number}" if number != last else f"{name}:{number}:{count}"
        yield from fields.documents(record, default_id, origin, number)
        last = number
    fields.offsets.finish()
