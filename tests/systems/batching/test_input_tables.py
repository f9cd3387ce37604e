"""Spelling, known facts and pieces, on values worked by hand."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

from factsift.core.records import Entities
from factsift.dataset.opening import open_data
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.batching.link_counts import LinkCounts
from factsift.systems.batching.pieces import Backbone, PieceMaker
from factsift.systems.batching.vocabulary import Vocabulary

PIECES = ["[UNK]", "[CLS]", "[SEP]", "low", "##mere", "ada", "quill", "left", "saw", "##s"]


@pytest.fixture(scope="module")
def tokenizer():
    made = Tokenizer(models.WordPiece({piece: i for i, piece in enumerate(PIECES)}))
    made.normalizer, made.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.Whitespace()
    made.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return made.to_str()


def test_a_word_is_its_own_row_the_mean_of_its_pieces_and_a_mark(tokenizer):
    words = ["<WORD>", "<NAME>", "<NUMBER>", "<CAPITAL>", "<CAPITALS>", "<DIGIT>", "lowmere"]
    vocabulary = Vocabulary(words, tokenizer)
    spelling = vocabulary.spell(["Lowmere", "left", "ADA", "\x00"], case_marks=True)
    names = words + PIECES
    found = [
        {names[spelling.rows[at]]: spelling.weights[at] for at in range(start, end)}
        for start, end in zip(spelling.offsets[:-1], spelling.offsets[1:], strict=True)
    ]
    assert len(vocabulary) == 17
    assert found[:7] == [{word: 1} for word in words]
    assert found[7:] == [
        {"lowmere": 1, "<CAPITAL>": 1, "low": 0.5, "##mere": 0.5},
        {"left": 1},
        {"<CAPITALS>": 1, "ada": 1},
        {"<WORD>": 1},
    ]


def counts_of(known, head, tail):
    """By (all or shared, side, relation, whether that side is the fact's tail)."""
    entities = Entities([head, tail], [head, tail], ["", ""], [])
    values = known.describe(known.look_up(entities, np.array([[0, 1]]))).reshape(2, 2, -1, 2)
    counts = np.expm1(values / np.array([1, 2]).reshape(2, 1, 1, 1)).round()
    return {tuple(cell): counts[tuple(cell)] for cell in np.argwhere(counts).tolist()}


def test_a_pair_is_described_by_its_other_facts_and_the_paths_between():
    # 1 is contains, 2 is borders.
    facts = np.array([[0, 1, 1], [1, 1, 2], [0, 1, 2], [0, 2, 3], [0, 1, 4]], np.int32)
    known = KnownFacts(["land", "county", "town", "abroad", "isle"], facts, 3)
    assert counts_of(known, "land", "town") == {
        (0, 0, 0, 0): 2,  # the land contains the county and the isle. The town does not count
        (0, 0, 1, 0): 1,
        (0, 1, 0, 1): 1,
        (1, 0, 0, 0): 1,  # through the county
        (1, 1, 0, 1): 1,
    }
    assert counts_of(known, "stranger", "abroad") == {(0, 1, 1, 1): 1}


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sets(st.tuples(st.integers(0, 4), st.integers(1, 2), st.integers(0, 4)), max_size=20))
def test_a_pairs_own_facts_never_show_in_its_description(facts):
    def described(chosen):
        return counts_of(KnownFacts(list("abcde"), np.array(chosen, np.int32).reshape(-1, 3), 3), "a", "b")

    assert described(sorted(facts)) == described([fact for fact in facts if set(fact[::2]) != {0, 1}])


def test_a_known_fact_out_of_range_is_refused():
    with pytest.raises(ValueError, match="out of range"):
        KnownFacts(["a", "b"], np.array([[0, 2, 1]], np.int32), 2)


def pieces_of(records, tokenizer, max_pieces, kept=None):
    dataset = open_data(records)
    rows = np.arange(len(dataset.rows))
    lengths = np.diff(dataset.sentences.offsets)[dataset.rows.sentence]
    kept = kept or [range(length) for length in lengths]
    maker = PieceMaker(dataset, Backbone({}, tokenizer, max_pieces))
    made = maker.make(rows, np.cumsum([0, *map(len, kept)]), np.concatenate(kept))
    return [PIECES[piece] for piece in made.ids], made.offsets.tolist(), made.of_tokens.tolist()


def test_two_pairs_share_one_reading_of_their_sentence(record, tokenizer):
    records = [record("{h} left {t}", "Lowmere", "Ada"), record("{t} left {h}", "Ada", "Lowmere")]
    assert pieces_of(records, tokenizer, 99) == (
        ["[CLS]", "low", "##mere", "left", "ada", "[SEP]"],
        [0, 6],
        [1, 3, 4, 1, 3, 4],
    )


def test_an_overlong_sentence_keeps_the_start_of_every_word(record, tokenizer):
    records = [record("{h} saws saws {t}", "Lowmere", "Ada")]
    assert pieces_of(records, tokenizer, 7) == (
        ["[CLS]", "low", "saw", "saw", "ada", "[SEP]"],
        [0, 6],
        [1, 2, 3, 4],
    )
    assert pieces_of(records, tokenizer, 7, kept=[[0, 3]])[0] == ["[CLS]", "low", "##mere", "ada", "[SEP]"]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.sets(st.tuples(st.integers(0, 4), st.integers(1, 2), st.integers(0, 4)), max_size=20))
def test_counts_describe_a_new_pair_as_the_facts_do_but_for_the_paths(facts):
    others = sorted(fact for fact in facts if set(fact[::2]) != {0, 1})
    known = KnownFacts(list("edcba"), np.array(others, np.int32).reshape(-1, 3), 3)
    counts, expected = LinkCounts.of(known), counts_of(known, "e", "d")
    assert counts_of(replace(counts, graph=known), "e", "d") == expected
    assert counts_of(counts, "e", "d") == {cell: n for cell, n in expected.items() if cell[0] == 0}
