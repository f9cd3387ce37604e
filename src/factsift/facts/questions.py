"""What a checker is asked about a row: its sentence, and a wording with the two names in it."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from factsift.core.arrays import Array, offsets_of
from factsift.core.records import ELLIPSIS, Dataset
from factsift.mentions.pronouns import is_pronoun, spelt_out
from factsift.mentions.subject import name_in_title
from factsift.systems.checking.answers import Answers
from factsift.systems.checking.checker import Question

_LONG, _BEFORE, _AFTER = 360, 160, 80  # characters: of a sentence, and what a longer one keeps round a name
_SLOT = re.compile(r"\{(head|tail)\}")


def question_about(dataset: Dataset, row: int, wording: str) -> Question:
    """The names are spelt as the sentence has them, since "Quill" does not entail "Ada Quill"."""
    text, spans = dataset.sentences.text[dataset.rows.sentence[row]], dataset.rows.text_spans[row].tolist()
    text, spans = _without_pronouns(dataset, row, text, spans)
    names = {"head": text[spans[0] : spans[1]], "tail": text[spans[2] : spans[3]]}
    claim = _SLOT.sub(lambda slot: names[slot[1]], wording)
    premise = _trimmed_apart(text, spans) if dataset.is_joined(np.array(row)) else _trimmed(text, spans)
    return Question(" ".join(premise.split()), " ".join(claim.split()))


def _without_pronouns(dataset: Dataset, row: int, text: str, spans: list[int]) -> tuple[str, list[int]]:
    """A checker cannot know who "she" is, nor that "her" is "she"."""
    pair = dataset.pairs.offsets.searchsorted(row, "right") - 1
    for side, entities in (0, dataset.pairs.head), (2, dataset.pairs.tail):
        (start, end), name = spans[side : side + 2], dataset.entities.names[entities[pair]]
        if is_pronoun(text[start:end], name):
            name = name_in_title(name)
            spelt = spelt_out(text, start, end, name)
            text = text[:start] + spelt + text[end:]
            spans = [edge + len(spelt) - (end - start) if edge >= end else edge for edge in spans]
            spans[side + 1] = start + len(name)
    return text, spans


def odds_of_rows(
    answers: Answers,
    dataset: Dataset,
    rows: Array,
    wordings: Sequence[Sequence[str]],
    advance: Callable[[float], None] = lambda n: None,
) -> Array:
    """For each row, the log-odds that its sentence states the likeliest of that row's wordings."""
    if not len(rows):
        return np.empty(0, np.float32)
    questions = [
        question_about(dataset, row, wording)
        for row, own in zip(rows.tolist(), wordings, strict=True)
        for wording in own
    ]
    odds = answers.ask(questions, lambda n: advance(n * len(rows) / len(questions)))
    return np.fmax.reduceat(odds, offsets_of(list(map(len, wordings)))[:-1])


def _trimmed_apart(text: str, spans: list[int]) -> str:
    """Several sentences as running text. One that has neither name keeps its beginning."""
    start, kept = 0, []
    for sentence in text.split(ELLIPSIS):
        edges = [edge - start for edge in spans if start <= edge <= start + len(sentence)] or [_BEFORE]
        kept.append(_trimmed(sentence, [min(edges), max(edges)] * 2))
        start += len(sentence) + len(ELLIPSIS)
    return " ".join(kept)


def _trimmed(text: str, spans: list[int]) -> str:
    """More is kept before a name than after it, since that is where a denial stands."""
    if len(text) <= _LONG:
        return text
    (start, end), (later_start, later_end) = sorted((spans[:2], spans[2:]))
    first, last = max(0, start - _BEFORE), max(end, later_end) + _AFTER
    if later_start - end <= _AFTER + _BEFORE:
        return _whole_words(text, first, last)
    return f"{_whole_words(text, first, end + _AFTER)} ... {_whole_words(text, later_start - _BEFORE, last)}"


def _whole_words(text: str, start: int, end: int) -> str:
    space_before, space_after = text.find(" ", start, start + 20), text.rfind(" ", end - 20, end)
    return text[
        space_before + 1 if start and space_before >= 0 else start : space_after
        if end < len(text) and space_after >= 0
        else end
    ]
