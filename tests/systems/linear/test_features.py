from dataclasses import replace

import numpy as np
import pytest

from factsift.core.errors import TrainingError
from factsift.systems.linear.contexts import read_contexts
from factsift.systems.linear.features import feature_matrix, frequent_keys, scaled_min_count
from factsift.systems.linear.hashing import Occurrences, conjoin, hash_ranges, hash_texts
from factsift.systems.linear.lexical import conjunction_features, ngram_features

NO, YES = np.array([0]), np.array([1])
UNTYPED = conjoin("", "")


def sequence(text):
    words = text.split()
    return hash_ranges(hash_texts(words), np.array([0]), np.array([len(words)]))


def keys_of(family, dataset, *, given_types=True):
    contexts = read_contexts(dataset, parser=None, given_types=given_types)
    return sorted(np.concatenate([part.keys for part in family(contexts)]).tolist())


def listed(*keys):
    return sorted(np.concatenate(keys).tolist())


def test_keys_never_change(make_dataset):
    """Stored models hold these keys: if this fails, they no longer work."""
    dataset = make_dataset(("So Ada left Łódź .", "Ada", "Łódź", "left"))
    assert hash_texts(["Łódź"]).tolist() == [10311307957789548941]
    assert keys_of(conjunction_features, dataset)[0] == 385637584511180853
    assert sum(keys_of(ngram_features, dataset)) == 76535477341836820869


def test_a_key_depends_on_the_order_of_its_parts():
    assert conjoin("a", "b") != conjoin("b", "a")
    assert sequence("a b") != sequence("b a")


def test_conjunctions_of_a_sentence(make_dataset):
    dataset = make_dataset(("Young Ada Quill was born in Lowmere , they say", "Ada Quill", "Lowmere", "born"))
    between = sequence("was born in")
    assert keys_of(conjunction_features, dataset) == listed(
        conjoin("conjunction 0", UNTYPED, YES, sequence(""), between, sequence("")),
        conjoin("conjunction 1", UNTYPED, YES, sequence("Young"), between, sequence(",")),
        conjoin("conjunction 2", UNTYPED, YES, sequence("Young"), between, sequence(", they")),
    )


def test_ngrams_of_a_sentence_whose_tail_comes_first(make_dataset):
    dataset = make_dataset(("In Lowmere Was born Ada", "Ada", "Lowmere", "born"))
    assert keys_of(ngram_features, dataset) == listed(
        conjoin("types", NO, UNTYPED),
        conjoin("distance", NO, np.array([2])),
        conjoin("between", NO, "was"),
        conjoin("between", NO, "born"),
        conjoin("between", NO, "was", "born"),
        conjoin("before first", NO, np.array([0]), "in"),
        conjoin("after first", NO, np.array([0]), "was"),
        conjoin("after first", NO, np.array([1]), "born"),
        conjoin("before second", NO, np.array([0]), "born"),
        conjoin("before second", NO, np.array([1]), "was"),
    )


def test_windows_stop_at_the_borders_of_the_sentence(make_dataset):
    rows = [("Ada left Ulm", "Ada", "Ulm", "left"), ("Bo saw Rome", "Bo", "Rome", "NA")]
    for family in (conjunction_features, ngram_features):
        apart = [key for row in rows for key in keys_of(family, make_dataset(row, (*row[:3], "other")))]
        assert keys_of(family, make_dataset(*rows)) == sorted(apart)


def test_nested_mentions_have_nothing_between_them(make_dataset):
    dataset = make_dataset(("Lowmere College", "Lowmere College", "Lowmere", "in"))
    assert conjoin("conjunction 0", UNTYPED, YES, NO, NO, NO).item() in keys_of(conjunction_features, dataset)


def test_given_types_are_used_only_on_request(make_dataset):
    plain = make_dataset(("Ada left Ulm", "Ada", "Ulm", "left"))
    types = [{"Ada": "person", "Ulm": "city"}[name] for name in plain.entities.names]
    typed = replace(plain, entities=replace(plain.entities, types=types))
    expected = conjoin("conjunction 0", conjoin("person", "city"), YES, NO, sequence("left"), NO)
    assert expected.item() in keys_of(conjunction_features, typed)
    assert keys_of(conjunction_features, typed, given_types=False) == keys_of(conjunction_features, plain)


def test_the_matrix_is_binary_and_drops_rare_and_unknown_features():
    found = Occurrences(np.array([0, 0, 0, 1, 1, 2, 2]), np.array([7, 7, 3, 5, 7, 5, 9], np.uint64))
    keys = frequent_keys(found, 2)
    assert keys.tolist() == [5, 7]
    assert feature_matrix(found, keys, 3).toarray().tolist() == [[0, 1], [1, 1], [1, 0]]
    with pytest.raises(TrainingError, match="commonest is seen 3 times"):
        frequent_keys(found, 4)


def test_the_cut_off_grows_with_the_data():
    assert [scaled_min_count(n_rows) for n_rows in (10, 60_000, 100_000, 10**7)] == [1, 3, 5, 5]
