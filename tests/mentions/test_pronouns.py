import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsift.core.tally import Tally
from factsift.formats.corpora.documents import Document, GivenMention
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.mentions.corpus import ShardMentions
from factsift.mentions.lexicon import Lexicon
from factsift.mentions.sample import Sample

NAMES = ["Ada Quill", "Bo Rusk", "Brin Mills", "Lowmere", "Ashby"]
LEXICON = Lexicon(read_knowledge_base(None, [(name, name) for name in NAMES], tally=Tally()))
POET = "Ada Quill (1901–1980) was a poet. She wrote odes. "
FIRM = "Brin Mills is a wool company in Ashby. "


def marked(text, title="", mentions=None, *, propose=False):
    shard = ShardMentions(LEXICON, Sample(text), Tally(), propose=propose, tagger=None)
    ((_, found),) = shard.mark(iter([Document("d", text, title, mentions)]))
    ids = NAMES + shard.findings().new_ids
    return [(text[start:end], ids[entity], kind) for start, end, entity, kind in found]


def pronouns(*args, **options):
    return [f"{written}={id_}" for written, id_, kind in marked(*args, **options) if kind == "pronoun"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("In 1920, she left.", ["she"]),
        ("Born in Ashby, Lowmere, she left.", ["she"]),
        ("Her father was a weaver. She left. He stayed.", ["Her", "She"]),
        ("Her sister was a weaver. She left.", ["Her"]),
        ("Cy Marl was a weaver. She left.", []),
        ("Cy Marl was a weaver.\n\nShe left.", ["She"]),
        ("The prize went to her.", ["her"]),
        ("The prize went to Di Marl and her son.", []),
        ('A note said: "Go. She left."', []),
        ("Quill left with her son.", []),
        ("It was cold.", []),
    ],
)
def test_a_person_as_the_subject(text, expected):
    assert pronouns(POET + text)[1:] == [f"{word}=Ada Quill" for word in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It opened in 1901. Its founder was Bo Rusk.", ["It", "Its"]),
        ("Bo Rusk sold the firm in 1950.", ["the firm"]),
        ("The company's roof fell. It was old.", ["The company"]),
        ("The company of Bo Rusk met in the company hall.", []),
        ("It is said that Bo Rusk left.", []),
        ("A flood came. It was deep.", []),
    ],
)
def test_a_thing_as_the_subject(text, expected):
    assert pronouns(FIRM + text) == [f"{word}=Brin Mills" for word in expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Snow fell. Bo Rusk left Ashby. He went home. She stayed.", ["He=Bo Rusk"]),
        ("Snow fell. Ada Quill met Bo Rusk. He left.", []),
        ("Snow fell. Ada Quill met Cy Marl. He left.", []),
        ("Snow fell. Bo Rusk wrote a book. It sold well.", []),
        ("Snow fell. Bo Rusk left.\n\nHe went home.", []),
        ("Snow fell. Lowmere froze. He left.", []),
        ("Cy Marl (born 1901) is a poet. He wrote odes. Bo Rusk read. He left.", []),
        (POET + "Bo Rusk taught. He left.", ["She=Ada Quill", "He=Bo Rusk"]),
    ],
)
def test_the_name_that_opened_the_sentence_before(text, expected):
    assert pronouns(text) == expected


def test_the_title_or_the_heading_names_the_subject():
    assert pronouns("She was born in Lowmere.", "Ada_Quill (poet)") == ["She=Ada Quill"]
    assert pronouns("Ada Quill\n\nShe was born in Lowmere.") == ["She=Ada Quill"]
    assert pronouns("She was born in Lowmere.", "Poet wins prize", propose=True) == []


def test_the_first_sentence_may_name_the_subject_more_fully():
    found = marked('Adelaide "Ada" Mary Quill (born 1901) is a poet.', "Ada Quill")
    assert found == [('Adelaide "Ada" Mary Quill', "Ada Quill", "name")]


def test_a_subject_that_no_table_lists():
    text, title = "Lowmere by Night is a 1950 film. It stars Bo Rusk.", "Lowmere by Night (film)"
    assert [id_ for _, id_, _ in marked(text, title, propose=True)] == [*["Lowmere by Night"] * 2, "Bo Rusk"]
    assert pronouns(text, title) == []
    assert marked("Weaving is a craft. It is old, as weaving goes.", "Weaving", propose=True) == []


def test_a_document_that_brings_its_mentions():
    assert pronouns(POET, "", (GivenMention(0, 9, "p1", ""),)) == ["She=p1"]


PARTS = [POET, FIRM, *NAMES, "He", "she", "It", "the company", "In", ", ", ". ", "'s", " ", "\n\n", "(", '"']


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(PARTS)),
    st.sampled_from(["", "Ada Quill", "()", "The", "_", "Brin Mills (firm)"]),
)
def test_any_text_gives_whole_mentions(parts, title):
    assert all(
        written == written.strip() != "" for written, *_ in marked("".join(parts), title, propose=True)
    )


@pytest.mark.parametrize(
    "title", ["Fire at Brin Mills", "Brin Mills | Wool news", "Lowmere – Ashby road closes"]
)
def test_a_headline_is_no_subject(title):
    assert pronouns(FIRM + "It burned.", title, propose=True) == ["It=Brin Mills"]


def test_a_town_with_its_region_in_the_title():
    found = marked("Pell is a town. It is small, and Pell is old.", "Pell, Lowmere", propose=True)
    assert {id_ for _, id_, _ in found} == {"Pell"}
