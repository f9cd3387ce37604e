"""Windows, and the rows that join their sentences."""

from itertools import pairwise

import numpy as np
import pytest

from factsift.core.work.scratch import Scratch
from factsift.dataset.distant import context_of, with_distant_pairs
from factsift.dataset.sources import align_sources
from factsift.dataset.windows import MAX_ENTITIES, MAX_SENTENCES

FACTS = [("Ada", "born_in", "Ys"), ("Bo", "born_in", "Oz")]
TEXT = "Ada sang. It rained. Bo, Zoë's son, saw Oz.\n\nThe tour ended in Ys."


def align(corpus, facts=FACTS, **options):
    return align_sources(corpus, facts, None, **{"with_windows": True} | options)


def texts_of(windows):
    return [[windows.sentences.text[i] for i in range(*ends)] for ends in pairwise(windows.offsets)]


def test_a_window_has_the_sentences_with_a_mention():
    dataset = align([TEXT, "Ada met Bo.", "Ada sang. Ada left.", TEXT])
    windows = dataset.windows
    assert texts_of(windows) == [["Ada sang.", "Bo, Zoë's son, saw Oz.", "The tour ended in Ys."]]
    assert windows.places.tolist() == [0, 2, 4]
    assert [dataset.entities.ids[entity] for entity in windows.mentions.entity] == ["Ada", "Bo", "Oz", "Ys"]
    assert windows.mentions.token_spans.tolist() == [[0, 1], [0, 1], [8, 9], [4, 5]]


def test_windows_change_no_bag_and_single_sentences_have_none():
    plain, whole = align([TEXT], with_windows=False), align([TEXT])
    assert plain.windows is None
    np.testing.assert_equal(vars(plain.rows), vars(whole.rows))
    assert align(["Ada met Bo.", "Bo left Oz."]).windows is None


def test_long_documents_carry_the_subject_and_overlap():
    sentences = ["Ada sang.", *(f"Bo saw Oz {day} times." for day in range(2 * MAX_SENTENCES))]
    found = texts_of(align([" ".join(sentences)]).windows)
    assert list(map(len, found)) == [MAX_SENTENCES, MAX_SENTENCES, 5]
    assert all(later[:2] == ["Ada sang.", earlier[-1]] for earlier, later in pairwise(found))
    assert {text for window in found for text in window} == set(sentences)


def test_a_crowded_sentence_is_counted():
    names = [f"Cy{number}" for number in range(MAX_ENTITIES // 2 + 1)]
    dataset = align([f"{TEXT} Then came {', '.join(names)}."], FACTS + [(name, "in", "Oz") for name in names])
    assert len(dataset.windows.sentences) == 3
    assert dataset.tally.dropped == {"sentences with too many mentions to read with others": 1}


def test_windows_do_not_depend_on_the_shards(monkeypatch):
    corpus = [f"{TEXT} Then Cy Quill{number % 7} sang." for number in range(20)]
    whole = align(corpus, names="proposed")
    monkeypatch.setattr("factsift.formats.corpora.shards.SHARD", 200)
    parts = align(corpus, names="proposed")
    assert len(whole.windows) == 7
    assert texts_of(parts.windows) == texts_of(whole.windows)
    np.testing.assert_equal(vars(parts.windows.mentions), vars(whole.windows.mentions))


@pytest.mark.parametrize(("mentions", "third"), [((3, 2), 0), ((0, 3), 1), ((1, 0), -1)])
def test_the_context_is_the_subject_or_else_the_sentence_before(mentions, third):
    assert context_of(align([TEXT]).windows, np.array([mentions])).tolist() == [third]


def test_a_distant_row_joins_sentences_and_knows_its_parts():
    mentions, with_context = np.array([[0, 3], [3, 2], [3, 2]]), np.array([False, False, True])
    dataset = with_distant_pairs(align([TEXT]), mentions, with_context, Scratch())
    sentences, rows, ids = dataset.sentences, dataset.rows, dataset.entities.ids
    assert [ids[head] for head in dataset.pairs.head[2:]] == ["Ada", "Ys"]
    assert dataset.pairs.offsets.tolist() == [0, 1, 2, 3, 5]
    assert [sentences.text[sentence] for sentence in rows.sentence[2:]] == [
        "Ada sang. … The tour ended in Ys.",
        "Bo, Zoë's son, saw Oz. … The tour ended in Ys.",
        "Ada sang. … Bo, Zoë's son, saw Oz. … The tour ended in Ys.",
    ]
    for row, names in enumerate([["Ada", "Ys"], ["Ys", "Oz"], ["Ys", "Oz"]], 2):
        sentence = rows.sentence[row]
        text, tokens = sentences.text[sentence], sentences.tokens[sentences.offsets[sentence] :]
        assert [text[start:end] for start, end in rows.text_spans[row].reshape(2, 2)] == names
        assert [sentences.words[token] for token in tokens[rows.token_spans[row, ::2]]] == names
    assert len(dataset.parts) == 7
    for sentence, start, end, in_document in dataset.parts:
        assert sentences.text[sentence][start:end] == TEXT[in_document : in_document + end - start]
