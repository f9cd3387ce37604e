import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factsift.systems.batching.vocabulary import Vocabulary


def unpack(build, line, **options):
    network, packer = build("pcnn+att", [line], **options)
    batch, reach = packer.pack(np.array([0])), network.settings.max_distance
    words = [network.input_tables.vocabulary.words[word] for word in batch.words[batch.ids[:, 0]]]
    return words, (batch.ids[:, 1:] - reach).T.tolist(), batch.cuts[0].tolist()


def test_distances_are_to_the_nearest_token_of_the_mention_and_clipped(build, record):
    words, distances, cuts = unpack(build, record("so {h} left for {t} ."), max_distance=3)
    assert words == ["so", "ada", "quill", "left", "for", "lowmere", "."]
    assert distances == [[-1, 0, 0, 1, 2, 3, 3], [-3, -3, -3, -2, -1, 0, 1]]
    assert cuts == [0, 3, 6, 7]


@pytest.mark.parametrize(
    ("names", "head", "tail"), [("joined", "ada_quill", "east_lowmere"), ("hidden", "<TYPE >", "<TYPE >")]
)
def test_a_replaced_mention_is_one_token(build, record, names, head, tail):
    words, distances, cuts = unpack(build, record("so {t} lost {h} .", tail="East Lowmere"), names=names)
    assert words == ["so", tail, "lost", head, "."]
    assert distances == [[-3, -2, -1, 0, 1], [-1, 0, 1, 2, 3]]
    assert cuts == [0, 2, 4, 5]


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(st.tuples(*[st.sampled_from([0, 1, 3, 8, 20, 3000])] * 3), st.integers(8, 40))
def test_both_mentions_survive_trimming(build, record, gaps, max_length):
    before, between, after = ("so " * gap for gap in gaps)
    words, _, _ = unpack(build, record(f"{before} {{h}} {between} {{t}} {after}"), max_length=max_length)
    assert min(sum(gaps) + 3, max_length - 3) <= len(words) <= max_length
    assert {"ada", "lowmere"} <= set(words)


def test_an_unknown_word_keeps_its_shape():
    vocabulary = Vocabulary(["<WORD>", "<NAME>", "<NUMBER>", "river"])
    assert vocabulary.look_up(["River", "brook", "Brook", "1871", "<WORD>"]).tolist() == [3, 0, 1, 2, 0]
