"""The text around a sentence of evidence."""

import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from factsift.core.errors import InputError
from factsift.core.records import Sentences
from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document
from factsift.formats.corpora.shards import Files, Reading
from factsift.formats.folders import list_files
from factsift.reviewing.inputs import RunInputs

_REACH = 400  # characters on each side
_PATIENCE = 10  # seconds of searching the corpus
_NEIGHBOURS, _GAP = 2, " […] "


def around_in_corpus(inputs: RunInputs, document: str, start: int, text: str) -> tuple[str, str] | None:
    """What stands before and after. None if the corpus has moved or changed, or takes too long to search."""
    end = time.monotonic() + _PATIENCE
    for passage in _passages(inputs, document):
        at = start - passage.start
        if passage.id == document and at >= 0 and passage.text.startswith(text, at):
            before, after = passage.text[:at], passage.text[at + len(text) :]
            return (
                f"… {before[-_REACH:].split(' ', 1)[-1]}" if len(before) > _REACH else before,
                f"{after[:_REACH].rsplit(' ', 1)[0]} …" if len(after) > _REACH else after,
            )
        if time.monotonic() > end:
            break
    return None


def around_in_dataset(sentences: Sentences, document: str, start: int, text: str) -> tuple[str, str]:
    """The same from the sentences that the run kept, with a mark wherever text is missing."""
    same_start = np.flatnonzero(sentences.start == start).tolist()
    found = (at for at in same_start if sentences.documents[sentences.document[at]] == document)
    if (own := next(found, None)) is None:
        return "", ""
    near = range(max(0, own - _NEIGHBOURS), min(len(sentences), own + _NEIGHBOURS + 1))
    sides, end = ["", ""], 0
    for at in (at for at in near if sentences.document[at] == sentences.document[own]):
        joint = _GAP if sentences.start[at] > end + 2 else " "
        sides[at > own] += joint + ("" if at == own else sentences.text[at])
        end = sentences.start[at] + len(sentences.text[at])
    return sides[0], sides[1]


def _passages(inputs: RunInputs, document: str) -> Iterator[Document]:
    """A file that the document is named after comes first."""
    files = {}
    with suppress(InputError):
        files = list_files(inputs.corpus, Tally()) if inputs.corpus else {}
    for path in sorted(files, key=lambda path: not document.startswith(files[path])):
        with suppress(InputError):
            yield from Files({path: files[path]}, Reading(inputs.encoding, inputs.text_column)).documents(
                Tally()
            )
