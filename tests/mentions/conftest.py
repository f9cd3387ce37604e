import pytest

from factsift.formats.corpus import Document
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.mentions.corpus import CorpusMentions
from factsift.mentions.sample import take_sample
from factsift.records import Tally


@pytest.fixture(scope="session")
def mark():
    """The id of each mention of a text, with proposals, and the type of each id."""

    def mark(text, names, *, tagger=None, title="", tally=None):
        rows = [(name, name) if isinstance(name, str) else name for name in names]
        kb = read_knowledge_base(None, rows, tally=Tally())
        documents, sample = take_sample(iter([Document("d", text, title)]))
        corpus = CorpusMentions(kb, sample, tally or Tally(), propose=True, tagger=tagger)
        (marked,) = corpus.mark(documents)
        entities = corpus.entities()
        ids = [entities.ids[mention.entity] for mention in marked.mentions]
        return ids, dict(zip(entities.ids, entities.types, strict=True))

    return mark
