import numpy as np
import pytest

from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.mentions.corpus import ShardMentions
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.merging import EntityMerger
from factsift.mentions.sample import Sample


@pytest.fixture(scope="session")
def mark():
    """The id of each mention of a text, with proposals, and the type of each id."""

    def mark(text, names, *, tagger=None, title="", tally=None):
        rows = [(name, name) if isinstance(name, str) else name for name in names]
        lexicon = Lexicon(read_knowledge_base(None, rows, tally=Tally()))
        shard = ShardMentions(lexicon, Sample(text), tally or Tally(), propose=True, tagger=tagger)
        ((_, mentions),) = shard.mark(iter([Document("d", text, title)]))
        entity_merger = EntityMerger(lexicon, proposes=True)
        entity_merger.add(shard.findings(), np.empty(0, np.int32))
        entities = entity_merger.entities()
        ids = [entities.ids[mention.entity] for mention in mentions]
        return ids, dict(zip(entities.ids, entities.types, strict=True))

    return mark
