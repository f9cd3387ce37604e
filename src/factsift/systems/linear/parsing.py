"""Tags, entity types and dependency trees from a spaCy pipeline, for tokens that are already split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

lazy from spacy.tokens import Doc

from factsift.core.errors import SettingsError, import_extra
from factsift.core.progress import step

# Mintz et al. reduce the Penn tags to seven classes. These are their universal counterparts, and "other".
COARSE_TAGS = {
    "NOUN": "noun",
    "PROPN": "noun",
    "VERB": "verb",
    "AUX": "verb",
    "ADV": "adverb",
    "ADJ": "adjective",
    "NUM": "number",
    "X": "foreign",
}
# Their four entity types, from the labels of OntoNotes and CoNLL. Any other label is "miscellaneous".
COARSE_TYPES = {
    "": "",
    "PERSON": "person",
    "PER": "person",
    "GPE": "location",
    "LOC": "location",
    "FAC": "location",
    "ORG": "organization",
}
NO_GOVERNOR = -1


@dataclass(frozen=True)
class Parse:
    """One sentence. Each list has an item for each token."""

    words: list[str]
    tags: list[str]
    types: list[str]  # "" outside a name
    governors: list[int]  # NO_GOVERNOR for a root; a text of several sentences has several roots
    labels: list[str]  # of the edge to the governor

    def anchor(self, start: int, end: int) -> int:
        """The token that stands for a mention: the last one that is governed from outside it."""
        return max(token for token in range(start, end) if not start <= self.governors[token] < end)


@lru_cache(maxsize=1)
def load_pipeline(parser: str) -> Any:
    """The spaCy pipeline with this name or in this folder."""
    spacy = import_extra("spacy", extra="spacy", purpose="A linear system with a parser")
    try:
        return spacy.load(parser, exclude=["lemmatizer"])
    except OSError as error:
        raise SettingsError(
            f"The parser {parser!r} is neither an installed spaCy pipeline nor the folder of one. "
            "Install it (python -m spacy download NAME), or put its folder there."
        ) from error


def pipeline_release(parser: str) -> str:
    """What a pipeline calls itself, such as `en_core_web_sm 3.8.0`."""
    return "{lang}_{name} {version}".format_map(load_pipeline(parser).meta)


def parse_sentences(parser: str, sentences: Sequence[list[str]]) -> list[Parse]:
    """Run the pipeline on lists of words. Its own tokenizer is not used, so spans stay valid."""
    pipeline = load_pipeline(parser)
    parses = []
    with step("Parsing", len(sentences)) as advance:
        for doc in pipeline.pipe(Doc(pipeline.vocab, words=words) for words in sentences):
            if not doc.has_annotation("DEP"):
                raise SettingsError(
                    f"The spaCy pipeline {parser!r} gives no dependency trees. "
                    "Choose one with a parser, such as en_core_web_sm."
                )
            parses.append(_read_doc(doc))
            advance(1)
    return parses


def _read_doc(doc: Any) -> Parse:
    return Parse(
        words=[token.text for token in doc],
        tags=[COARSE_TAGS.get(token.pos_, "other") for token in doc],
        types=[COARSE_TYPES.get(token.ent_type_, "miscellaneous") for token in doc],
        governors=[NO_GOVERNOR if token.head.i == token.i else token.head.i for token in doc],
        labels=[token.dep_ for token in doc],
    )
