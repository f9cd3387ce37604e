from itertools import pairwise
from unicodedata import normalize

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsift.core.arrays import owners_of
from factsift.core.errors import InputError
from factsift.core.tally import Tally
from factsift.core.work.scratch import Scratch
from factsift.dataset.align import align_corpus, require_matches
from factsift.dataset.export import write_opennre_lines
from factsift.dataset.opening import open_data
from factsift.dataset.pairing import MAX_PAIRS
from factsift.kb.knowledge_base import read_knowledge_base
from factsift.mentions.folding import fold
from factsift.mentions.lexicon import Lexicon

FACTS = [("Ada Quill", "born_in", "Lowmere"), ("Ada Quill", "died_in", "Lowmere"), ("Bo Rusk", "owns", "Ash")]
PIECES = [
    *" \n.,İß😀杭ﬁ\u0308\u00ad",
    " Ada Quill ",
    " Quill",
    " LOWMERE ",
    " met ",
    " Cy Zoe\u0308 ",
    "\n\n",
]


def align(corpus, facts=FACTS, names=None, **options):
    return align_corpus(corpus, Lexicon(read_knowledge_base(facts, names, tally=Tally())), Tally(), **options)


def rows_of(dataset):
    """Head, tail, sentence and the two spans of each row, whose tokens must spell the same as its text."""
    sentences, rows, found = dataset.sentences, dataset.rows, []
    for row, pair in enumerate(owners_of(dataset.pairs.offsets)):
        text, spans = sentences.text[rows.sentence[row]], rows.text_spans[row].tolist()
        tokens = sentences.tokens[sentences.offsets[rows.sentence[row]] :]
        for side in (slice(0, 2), slice(2, 4)):
            words = [sentences.words[token] for token in tokens[slice(*rows.token_spans[row, side])]]
            assert "".join(words) == "".join(text[slice(*spans[side])].split())
        ids = dataset.entities.ids
        found.append((ids[dataset.pairs.head[pair]], ids[dataset.pairs.tail[pair]], text, spans))
    return sorted(found)


def test_both_orders_with_the_closest_mentions_and_all_labels():
    sentence = "Lowmere was proud when Ada Quill left Lowmere."
    dataset = align([{"id": "d1", "text": f"😀 Bo Rusk slept.  {sentence}\n"}])
    assert rows_of(dataset) == [
        ("Ada Quill", "Lowmere", sentence, [23, 32, 38, 45]),
        ("Lowmere", "Ada Quill", sentence, [38, 45, 23, 32]),
    ]
    assert (dataset.sentences.documents[0], dataset.sentences.start.tolist()) == ("d1", [18])
    assert (dataset.relations, dataset.labels.tolist()) == (
        ["NA", "born_in", "died_in", "owns"],
        [[0, 1], [0, 2]],
    )
    assert dataset.tally.counts == {
        "documents": 1,
        "characters": 65,
        "mentions": 4,
        "sentences with a pair": 1,
        "pairs": 2,
        "facts found in the text": 2,
    }


@pytest.mark.parametrize(
    ("text", "head", "tail", "spans"),
    [
        ("Lowmere Rovers left Lowmere.", "Lowmere Rovers", "Lowmere", [0, 14, 20, 27]),
        ("ada quill left lowmere .", "Ada Quill", "Lowmere", [0, 9, 15, 22]),
        ("王小明出生在杭州。", "王小明", "杭州", [0, 3, 6, 8]),
        ("Dr. Quill joined St. Brin Mills Inc. in May.", "Quill", "St. Brin Mills Inc.", [4, 9, 17, 36]),
        ("Ada Quill ran Yes! Records in May.", "Ada Quill", "Yes! Records", [0, 9, 14, 26]),
    ],
)
def test_one_sentence(text, head, tail, spans):
    assert (head, tail, text, spans) in rows_of(align([text], [(head, "r", tail)]))


def test_given_mentions_are_used_as_they_are():
    spans = [(0, 3, "Ada Quill", "PER"), (9, 16, "e9", "LOC"), (9, 17, "e8", None)]
    mentions = [dict(zip(["start", "end", "id", "type"], span, strict=True)) for span in spans]
    dataset = align([{"text": "She left Ashmerey for Lowmere.", "mentions": mentions}])
    assert [(tail, spans) for head, tail, _, spans in rows_of(dataset) if head == "Ada Quill"] == [
        ("e8", [0, 3, 9, 17]),
        ("e9", [0, 3, 9, 16]),
    ]
    assert dataset.entities.types == ["PER", "", "", "", "LOC", ""]
    assert dataset.entities.names[4] == "Ashmere"
    assert dataset.tally.dropped == {"pairs of overlapping mentions": 2}


def test_duplicates_count_once():
    dataset = align(["Bo Rusk owns Ash.", "Bo Rusk owns Ash.", "It rained. Bo Rusk  owns Ash."])
    assert len(dataset.rows) == 2
    assert dataset.tally.dropped == {"duplicate documents": 1, "duplicate sentences": 1}


def test_both_mentions_survive_a_long_sentence():
    filler = "and so on " * 1_000
    dataset = align([f"{filler}Bo Rusk {filler}Ash {filler}"])
    _, _, text, spans = rows_of(dataset)[1]
    assert (text[spans[0] : spans[1]], text[spans[2] : spans[3]]) == ("Bo Rusk", "Ash")
    assert len(text) < len(filler) + 450
    assert dataset.tally.counts["long sentences trimmed to their mentions"] == 1


def test_the_pairs_of_a_sentence_are_capped():
    names = [f"Mill{number}" for number in range(200)]
    dataset = align([", ".join(names)], names=[(name, name) for name in names])
    assert len(dataset.pairs) == MAX_PAIRS
    assert dataset.tally.dropped == {"pairs beyond the limit for one sentence": 200 * 199 - MAX_PAIRS}
    assert set(pairwise(names)) <= {(head, tail) for head, tail, _, _ in rows_of(dataset)}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("It rained.", "No name .* 'Ada Quill'.*--entities"),
        ("Bo Rusk met Ada Quill.", "No fact .* 'Ada Quill'"),
    ],
)
def test_nothing_to_learn_from(text, message):
    dataset = align([text])
    with pytest.raises(InputError, match=message):
        require_matches(dataset)


@pytest.mark.parametrize("name", ["rows.jsonl", "rows.jsonl.gz"])
def test_exported_lines_read_back_to_the_same_bags(tmp_path, name):
    corpus = ["😀 Ada\nQuill left Lowmere for Ash. Later Quill met Bo Rusk.", "Bo Rusk owns Ash."]
    dataset = align(corpus)
    require_matches(dataset)
    write_opennre_lines(dataset, tmp_path / name, Scratch())
    again = open_data(tmp_path / name)
    assert rows_of(again) == rows_of(dataset)
    assert (again.relations, len(again.labels)) == (dataset.relations, 3)


def test_offsets_that_the_corpus_gives_win_over_closer_names():
    mentions = [{"start": 0, "end": 7, "id": "Lowmere"}, {"start": 23, "end": 32, "id": "Ada Quill"}]
    dataset = align([{"text": "Lowmere was proud when Ada Quill left Lowmere.", "mentions": mentions}])
    assert rows_of(dataset)[0][3] == [23, 32, 0, 7]


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n\n\n"])
def test_no_pair_across_paragraphs(gap):
    dataset = align([gap.join(["Bo Rusk", "Ash", "It rained", "Ada Quill left Lowmere", "Ash"])])
    assert {text for _, _, text, _ in rows_of(dataset)} == {"Ada Quill left Lowmere"}


@pytest.mark.parametrize(
    "text",
    [
        "Ada Quill wurde am 3. Mai 1901 in Lowmere geboren.",
        "Ada Quill y la Sra. Brin viven en Lowmere desde el verano.",
        "Ada Quill è con il dott. Brin a Lowmere.",
        "Ada Quill en mevr. Brin zijn naar Lowmere gegaan.",
    ],
)
def test_the_abbreviations_of_other_languages_end_no_sentence(text):
    assert {sentence for _, _, sentence, _ in rows_of(align([text]))} == {text}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25), st.booleans())
def test_offsets_slice_back_to_the_name_in_its_document(pieces, propose):
    text = "".join(pieces) + "\n\nThen 😀 Bo Rusk sold Ash."
    dataset = align([{"text": text, "title": "On Lowmere"}], propose=propose)
    for sentence, start in enumerate(dataset.sentences.start):
        assert text.startswith(dataset.sentences.text[sentence], start)
    rows = rows_of(dataset)
    assert ("Bo Rusk", "Ash") in {(head, tail) for head, tail, _, _ in rows}
    for head, _, sentence, (start, end, tail_start, tail_end) in rows:
        assert end <= tail_start or tail_end <= start
        assert fold(normalize("NFC", sentence[start:end])).text in fold(head).text
