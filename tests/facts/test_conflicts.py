"""A new fact that contradicts a known one."""

import numpy as np
import pytest

from factsift.dataset.sources import align_sources
from factsift.facts.candidates import Ranked
from factsift.facts.conflicts import conflicts

PEOPLE = ["Ada", "Bo", "Cy", "Di", "Ed"]
KNOWN = [
    *((name, "born_in", "Ys") for name in PEOPLE),
    *((name, "born_on", "1901-05-03") for name in PEOPLE),
    *((name, "saw", "Ys") for name in PEOPLE),
    ("Bo", "saw", "Oz"),
    ("Ada", "wed", "Bo"),
    ("Fay", "saw", "Oz"),
    ("Ys", "lies_in", "Mercia"),
]
TEXT = "Ada and Fay saw Cy in Oz, Mercia, in 1901 and 1902. Bo came in 1901."


@pytest.fixture(scope="module")
def dataset():
    return align_sources([TEXT], KNOWN, None)


@pytest.mark.parametrize(
    ("fact", "expected"),
    [
        (("Ada", "born_in", "Oz"), "Ys"),
        (("Ada", "born_on", "1902"), "1901-05-03"),
        (("Fay", "born_in", "Oz"), None),  # no birthplace is known
        (("Ada", "born_in", "Mercia"), None),  # Ys lies there
        (("Ada", "saw", "Oz"), None),  # one may see several places
        (("Ada", "wed", "Cy"), None),  # one marriage shows no rule
    ],
)
def test_a_conflict_names_the_known_tail(dataset, fact, expected):
    head, tail = map(dataset.entities.ids.index, fact[::2])
    pairs, relations = dataset.locate(np.array([[head, dataset.relations.index(fact[1]), tail]])).T
    assert conflicts(dataset, Ranked.unchecked(pairs, relations, np.ones(1))).to_list() == [expected]
