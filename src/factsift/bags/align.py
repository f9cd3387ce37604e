"""Distant supervision: a corpus and a knowledge base to bags of sentences."""

from array import array
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from factsift.bags.grouping import group_by_pair
from factsift.bags.pairing import closest_pairs, sentences_with_pairs
from factsift.errors import InputError
from factsift.formats.corpus import Document, read_documents
from factsift.kb.knowledge_base import KnowledgeBase
from factsift.mentions.corpus import CorpusMentions, Marked
from factsift.mentions.register import without_unused
from factsift.mentions.sample import take_sample
from factsift.mentions.taggers import load_tagger
from factsift.progress import step
from factsift.records import Dataset, Pairs, Rows, Sentences, Tally, Texts
from factsift.text.tokens import tokenize


def align_corpus(
    corpus: Any,
    kb: KnowledgeBase,
    tally: Tally,
    *,
    threads: int = 1,
    tagger: str | None = None,
    propose: bool = False,
    **reading: Any,
) -> Dataset:
    """Every ordered pair of entities in every sentence, with the facts of `kb` as labels.

    `corpus` is a path, a list of paths, a list of texts or dicts, or a data frame. A list of strings is
    one of paths if each of them exists or is a single word with a suffix such as `.txt`.
    With `propose` or a `tagger`, names that `kb` does not list become entities too.
    """
    loaded = None if tagger is None else load_tagger(tagger, threads)
    with step("Finding mentions", total=1) as advance:
        documents, sample = take_sample(
            _distinct(read_documents(corpus, tally, advance=advance, **reading), tally)
        )
        mentions = CorpusMentions(kb, sample, tally, propose=propose, tagger=loaded)
        collector = _Collector(tally)
        for marked in mentions.mark(documents):
            collector.add(marked)
    with step("Making bags"):
        sentences, rows, pairs = collector.finish(threads)
        entities, numbers = without_unused(mentions.entities(), pairs.head)
        pairs = Pairs(numbers[pairs.head], numbers[pairs.tail], pairs.offsets)
    no_records = np.empty((0, 3), np.int32)
    dataset = Dataset(entities, kb.relations, sentences, rows, pairs, kb.facts, no_records, tally)
    if entities.proposed:
        tally.count("proposed entities", len(entities.proposed))
    tally.count("sentences with a pair", len(sentences))
    tally.count("pairs", len(pairs))
    tally.count("facts found in the text", len(dataset.labels))
    return dataset


def require_matches(dataset: Dataset) -> None:
    """Stop unless some known fact has a sentence to learn from, and give the likely cause."""
    if len(dataset.labels):
        return
    entities, facts = dataset.entities, dataset.facts
    if not len(facts):
        raise InputError("The knowledge base has no facts to learn from", "Give rows of head,relation,tail")
    sought = list(dict.fromkeys(facts[:3, ::2].ravel().tolist()))[:4]
    names = ", ".join(repr(entities.names[entity][:60]) for entity in sought)
    if all(entities.names[entity] == entities.ids[entity] for entity in sought):
        fix = "If those are ids, give their names with --entities, a table of id,name with the same ids"
    else:
        fix = "Check that the text spells them that way, and add other spellings as more rows of --entities"
    if not dataset.tally.counts.get("mentions", 0) - dataset.tally.counts.get(
        "mentions of proposed entities", 0
    ):
        raise InputError(
            f"No name of the knowledge base is found in the text. It has names such as {names}", fix
        )
    raise InputError(
        "No fact of the knowledge base is found in the text: some names are, but no sentence has both "
        f"the head and the tail of a fact. The facts have names such as {names}",
        f"{fix}. Otherwise add text that states some of the known facts",
    )


def _distinct(documents: Iterator[Document], tally: Tally) -> Iterator[Document]:
    seen = set()
    for document in documents:
        if (key := hash((document.text, document.title, document.mentions))) in seen:
            tally.drop("duplicate documents", examples=[document.id])
        else:
            seen.add(key)
            tally.count("documents", document.start == 0)
            tally.count("characters", len(document.text))
            yield document


class _Collector:
    """Keeps the sentences that have a pair, and one direction of each pair."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._texts: list[str] = []
        self._documents: dict[str, int] = {}
        self._places = array("q")  # for each sentence: document, start
        self._rows = array("i")  # for each pair: sentence, then start, end and entity of both mentions
        self._seen: set[int] = set()

    def add(self, marked: Marked) -> None:
        document, language, mentions = marked
        self._tally.count("mentions", len(mentions))
        for start, end, inside in sentences_with_pairs(document.text, language, mentions, self._tally):
            text, n_before = document.text[start:end], len(self._rows)
            wording, pairs = hash("".join(text.lower().split())), closest_pairs(inside, self._tally)
            for first, second in pairs:
                # By pair, because the same words can mean other entities in another document.
                if (key := hash((wording, first.entity, second.entity))) not in self._seen:
                    self._seen.add(key)
                    self._rows.append(len(self._texts))
                    self._rows.extend((first.start - start, first.end - start, first.entity))
                    self._rows.extend((second.start - start, second.end - start, second.entity))
            if len(self._rows) > n_before:
                self._texts.append(text)
                number = self._documents.setdefault(document.id, len(self._documents))
                self._places.extend((number, document.start + start))
            elif pairs:
                self._tally.drop("duplicate sentences", examples=[text[:80]])

    def finish(self, threads: int) -> tuple[Sentences, Rows, Pairs]:
        found = np.array(self._rows, np.int32).reshape(-1, 7)
        sentence, text_spans, entities = found[:, 0], found[:, [1, 2, 4, 5]], found[:, [3, 6]]
        tokens, token_spans = tokenize(pl.Series(self._texts, dtype=pl.String), sentence, text_spans, threads)
        document, start = np.array(self._places, np.int64).reshape(-1, 2).T.copy()
        texts, documents = Texts.pack(self._texts), Texts.pack(list(self._documents))
        sentences = Sentences(
            tokens.words, tokens.tokens, tokens.offsets, texts, documents, document.astype(np.int32), start
        )
        both_ways = [0, 1, 2, 3, 2, 3, 0, 1]
        rows = Rows(
            sentence.repeat(2),
            token_spans[:, both_ways].reshape(-1, 4),
            text_spans[:, both_ways].reshape(-1, 4),
        )
        pairs, order = group_by_pair(entities.ravel(), entities[:, ::-1].ravel())
        return sentences, rows.take(order), pairs
