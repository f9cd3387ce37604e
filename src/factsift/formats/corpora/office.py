"""PDF and Word files as documents."""

import io
from collections.abc import Iterator
from pathlib import Path

from factsift.core.tally import Tally
from factsift.formats.confinement import confined
from factsift.formats.corpora.documents import Document, passages
from factsift.formats.files import read_whole
from factsift.formats.pages.pdf import pdf_text
from factsift.formats.pages.word import word_text

MAX_FILE = 500_000_000
SCANS = "PDFs that are scans and have no text"


def read_pdf(stream: io.BufferedReader, path: Path, id_: str, tally: Tally) -> Iterator[Document]:
    found = confined(pdf_text, read_whole(stream, path, MAX_FILE), path)
    if not found.text:
        tally.drop(SCANS, examples=[id_])
        return
    examples = [f"{id_}, page {page}" for page in found.empty_pages[:3]]
    tally.drop("PDF pages that are blank or scanned", len(found.empty_pages), examples=examples)
    tally.drop("running heads and page numbers", found.n_running)
    for passage in passages(id_, "", [found.text]):
        yield passage._replace(pages=found.pages)


def read_word(stream: io.BufferedReader, path: Path, id_: str) -> Iterator[Document]:
    return passages(id_, "", [confined(word_text, read_whole(stream, path, MAX_FILE), path)])
