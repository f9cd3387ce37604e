import sys

import pytest

from factsift.core.errors import MissingExtraError, SettingsError
from factsift.systems.linear import contexts
from factsift.systems.linear.hashing import conjoin
from factsift.systems.linear.parsing import Parse, load_pipeline, parse_sentences
from factsift.systems.linear.paths import describe_paths, path_features
from factsift.systems.linear.systems import LinearScorer, train_linear
from factsift.systems.settings import LinearSettings

SENTENCE = "Young Ada Quill lives in rainy Lowmere"
PARSE = Parse(
    words=SENTENCE.split(),
    tags=["adjective", "noun", "noun", "verb", "other", "adjective", "noun"],
    types=["", "person", "person", "", "", "", "location"],
    governors=[2, 2, 3, -1, 3, 6, 4],
    labels=["amod", "compound", "nsubj", "ROOT", "prep", "amod", "pobj"],
)


def test_a_path_with_each_choice_of_window_nodes():
    assert describe_paths(PARSE, [1, 3, 6, 7]) == [
        "[] <nsubj lives >prep in >pobj []",
        "[] <nsubj lives >prep in >pobj [>amod rainy]",
        "[>amod Young] <nsubj lives >prep in >pobj []",
        "[>amod Young] <nsubj lives >prep in >pobj [>amod rainy]",
    ]


def test_a_path_runs_from_head_to_tail():
    assert describe_paths(PARSE, [6, 7, 1, 3])[0] == "[] <pobj in <prep lives >nsubj []"


def test_a_governor_off_the_path_is_a_window_node():
    assert describe_paths(PARSE, [6, 7, 5, 6]) == ["[] >amod []", "[<pobj in] >amod []"]


def test_mentions_with_one_anchor_have_an_empty_path():
    assert describe_paths(PARSE, [0, 3, 2, 3])[0] == "[]  []"


def test_separate_trees_are_joined_through_their_roots():
    parse = Parse(["Ada", "left", "Ulm", "wept"], [], [], [1, -1, 3, -1], ["nsubj", "ROOT", "nsubj", "ROOT"])
    assert describe_paths(parse, [0, 1, 2, 3]) == ["[] <nsubj left <ROOT >ROOT wept >nsubj []"]


def test_a_parse_adds_tags_and_types_and_is_made_once(make_dataset, monkeypatch):
    parsed = []
    monkeypatch.setattr(contexts, "parse_sentences", lambda _, texts: parsed.extend(texts) or [PARSE])
    dataset = make_dataset(
        (SENTENCE, "Ada Quill", "Lowmere", "home"), (SENTENCE, "Lowmere", "Ada Quill", "NA")
    )
    found = contexts.read_contexts(dataset, parser="by hand", given_types=True)
    assert parsed == [PARSE.words]
    assert found.words[3] == conjoin("lives", "verb")
    [paths] = path_features(found)
    assert conjoin("path", conjoin("person", "location"), "[] <nsubj lives >prep in >pobj []") in paths.keys


def test_the_english_pipeline_parses_our_tokens(english_pipeline):
    [parse] = parse_sentences(english_pipeline, [["Marie", "Curie", "lives", "in", "Paris", "."]])
    assert parse.tags == ["noun", "noun", "verb", "other", "noun", "other"]
    assert parse.types == ["person", "person", "", "", "location", ""]
    assert describe_paths(parse, [0, 2, 4, 5]) == ["[] <nsubj lives >prep in >pobj []"]


def test_a_stored_model_matches_paths_where_the_words_differ(english_pipeline, make_dataset):
    training = make_dataset(
        ("Marie Curie lives in Paris .", "Marie Curie", "Paris", "home"),
        ("John Smith visited London .", "John Smith", "London", "NA"),
    )
    settings = LinearSettings(parser=english_pipeline, lexical="conjunctions")
    description, arrays = train_linear("mintz", training, settings, seed=0, threads=1).state()
    assert description["features"]["families"] == ["conjunctions", "paths"]
    assert description["features"]["parser_release"].startswith("en_core_web_sm ")
    unseen = make_dataset(("Jane Austen still lives happily in Berlin .", "Jane Austen", "Berlin", "home"))
    assert LinearScorer.from_state(description, arrays).score(unseen).pairs[0, 1] > 0.5


def test_an_unusable_pipeline_is_reported(tmp_path):
    spacy = pytest.importorskip("spacy")
    with pytest.raises(SettingsError, match="neither an installed spaCy pipeline"):
        load_pipeline(str(tmp_path / "absent"))
    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(SettingsError, match="no dependency trees"):
        parse_sentences(str(tmp_path / "blank"), [["Ada", "left"]])


def test_a_model_that_needs_spacy_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    features = {"families": ["paths"], "given_types": False, "parser": "some_pipeline", "parser_release": "1"}
    with pytest.raises(MissingExtraError, match=r"\.\[spacy\]"):
        LinearScorer.from_state({"system": "mintz", "relations": ["NA", "r"], "features": features}, {})
