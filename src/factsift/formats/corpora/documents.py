"""The record that every corpus reader gives, and the cutting of long texts."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from factsift.core.records import Pages
from factsift.core.work.fingerprints import text_key

PASSAGE = 100_000
"""A longer text is matched in passages of at most this many characters, to bound time and memory."""


class GivenMention(NamedTuple):
    start: int
    end: int
    id: str
    type: str


class Document(NamedTuple):
    """A document, or one passage of a long one."""

    id: str
    text: str
    title: str = ""
    mentions: tuple[GivenMention, ...] | None = None  # None: they are to be found
    start: int = 0  # where this passage starts in the document
    facts: tuple[tuple[str, str, str], ...] = ()  # head, relation, tail, if the corpus carries its own
    pages: Pages = ()  # of the whole document, if it is a PDF

    def key(self) -> int:
        """Equal for duplicates."""
        return text_key(f"{self.title!r}{self.mentions!r}{self.text}")


def batches_of(documents: Iterable[Document], n_characters: int) -> Iterator[list[Document]]:
    """Each has at least so much text, but for the last, which may be empty."""
    batch, size = [], 0
    for document in documents:
        batch.append(document)
        if (size := size + len(document.text)) >= n_characters:
            yield batch
            batch, size = [], 0
    yield batch


def passages(id_: str, title: str, pieces: Iterable[str]) -> Iterator[Document]:
    """Join the pieces of one text, and cut it at the best break near the end of each `PASSAGE`."""
    waiting: list[str] = []
    size = start = 0
    for piece in pieces:
        waiting.append(piece)
        size += len(piece)
        if size > PASSAGE:
            text, done = "".join(waiting), 0
            while len(text) - done > PASSAGE:
                end = _last_break(text, done + PASSAGE // 2, done + PASSAGE)
                yield Document(id_, text[done:end], title, start=start + done)
                done = end
            waiting, size, start = [text[done:]], len(text) - done, start + done
    yield Document(id_, "".join(waiting), title, start=start)


def _last_break(text: str, low: int, high: int) -> int:
    for mark in ("\n\n", "\n\r\n", ".\n", ".\r\n", "。", ". ", "\n", " "):
        if (at := text.rfind(mark, low, high)) >= 0:
            return at + len(mark)
    return high
