import random

import pytest

import factsift as fs
from factsift.core.errors import InputError

LISTED = ["Ada Quill", "Lowmere", "the Brin Isles"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cy Marl left Lowmere for Port Ashby in May.", ["Cy Marl", "Lowmere", "Port Ashby"]),
        ("Yesterday President Cy Marl spoke. Later Marl left.", ["Cy Marl", "Cy Marl"]),
        ("She left the University of Lowmere.", ["University of Lowmere"]),
        ("They met Cy van der Marl of Ashby.", ["Cy van der Marl", "Ashby"]),
        ("They read J. R. Marl's Winter Tales there.", ["J. R. Marl", "Winter Tales"]),
        ("They met Cy\u00a0Marl and Ada Quill.", ["Cy Marl", "Ada Quill"]),
        ("It joined the Ashby Wool Guild (AWG), and AWG grew.", ["Ashby Wool Guild"] * 3),
        ("They sailed to some Brin Isles.", ["the Brin Isles"]),
        ("Rain fell. It was Monday. The Mayor slept, and I woke.", []),
        ("Why Ada Quill Sold Her Old Mill", ["Ada Quill"]),
        ("Die Malerin Cy Marl kaufte ein altes Haus in Ashby.", ["Cy Marl", "Ashby"]),
        ("Hier Cy Marl de Lowmere est venu à Ashby.", ["Cy Marl", "Lowmere", "Ashby"]),
        ("Вчера Сай Марл уехал в Эшби.", ["Сай Марл", "Эшби"]),
        ("他在Ashby工作。", ["Ashby"]),
    ],
)
def test_proposed_names(mark, text, expected):
    assert mark(text, LISTED)[0] == expected


def test_a_name_that_several_entities_share_is_not_proposed_instead(mark):
    assert mark("They saw Lowmere.", [("town", "Lowmere"), ("band", "Lowmere")])[0] == []


@pytest.mark.parametrize(
    ("sentence", "names"),
    [
        ("{}出生在山里。", ["王小明", "李文", "赵云山", "周海"]),
        ("we know that {} was born here . ", ["ada quill", "bo rusk", "cy marl", "di brin"]),
    ],
)
def test_without_capitals_a_name_stands_where_listed_names_do(mark, sentence, names):
    assert mark("".join(map(sentence.format, names)), names[:3])[0] == names


def test_a_proposed_entity_takes_one_of_the_types_of_the_table(mark):
    names = [(name, name, "person") for name in ("Ada Quill", "Bo Rusk")]
    names += [(name, name, "town") for name in ("Lowmere", "Brin")]
    text = "Ada Quill was born in Lowmere. Bo Rusk was born in Brin. Cy Marl was born in Ashby."
    _, types = mark(text, names)
    assert (types["Cy Marl"], types["Ashby"]) == ("person", "town")
    assert set(mark(text, LISTED)[1].values()) == {""}


def test_only_proposed_entities_with_a_pair_are_kept():
    corpus = ["They saw Di Brin. Ada Quill left Lowmere. Cy Marl left Ashby."]
    dataset = fs.align(corpus, [("Ada Quill", "left", "Lowmere")], names="proposed")
    assert dataset.entities.ids == ["Ada Quill", "Lowmere", "Cy Marl", "Ashby"]
    assert (dataset.entities.of_kind("proposed"), dataset.pairs.head.tolist()) == ([2, 3], [0, 1, 2, 3])
    assert dataset.tally.counts["proposed entities"] == 2


def test_proposed_names_do_not_hide_that_no_listed_name_is_found():
    with pytest.raises(InputError, match="No name of the knowledge base"):
        fs.align(["Cy Marl left Ashby."], [("e1", "left", "e2")], names="proposed")


def test_a_chinese_corpus_yields_its_hidden_facts():
    draw = random.Random(0)
    people = draw.sample(
        [a + b + c for a in "王李赵周陈林" for b in "小文云海春" for c in "明山兰峰青华玉平"], 240
    )
    towns = [a + b for a in "岚溪枫澜" for b in "州城港"]
    wording = {
        "出生地": ["{}出生在{}。", "{}的故乡是{}。"],
        "工作地": ["{}在{}工作。", "{}任职于{}。"],
        None: ["{}从未去过{}。", "{}听说过{}。"],
    }
    stated = [(person, draw.choice(list(wording)), draw.choice(towns)) for person in people]
    corpus = [draw.choice(wording[relation]).format(head, tail) for head, relation, tail in stated]
    facts = [fact for fact in stated if fact[1]]
    hidden, unlisted = set(facts[::8]), {head for head, _, _ in facts[::16]}
    known = [fact for fact in facts if fact not in hidden]
    known += [(person, "", "") for person in people if person not in unlisted]

    found = fs.run(corpus, known, top=len(hidden), system="mintz").facts
    assert set(found.select("head", "relation", "tail").iter_rows()) == hidden
    assert dict(found.select("head", "new_entity").iter_rows()) == {
        head: "head" if head in unlisted else None for head, _, _ in hidden
    }


@pytest.mark.parametrize(
    ("listed", "written", "is_same"),
    [
        ("Bo Rusk", "Prof. Bo Henry Rusk", True),
        ("Bo Henry Rusk", "Bo Rusk", True),
        ("Bo Henry Rusk", "Bo H. Rusk", True),
        ("Bo Henry Rusk", "Bo James Rusk", False),
        ("Bo Rusk", "Cy Henry Rusk", False),
        ("Brin Bank", "Brin Savings Bank", False),
    ],
)
def test_middle_names(mark, listed, written, is_same):
    assert mark(f"They saw {written} there.", [listed])[0] == [listed if is_same else written]


def test_fragments_and_common_words_are_not_proposed(mark):
    people = " ".join(f"They met John {name} there." for name in ["Ash", "Brin", "Marl", "Pell", "Rusk"])
    ids, _ = mark(f"{people} A guild met, and the Guild sang on TV to Cy, the Rusk dog, and John.", ["Cy"])
    assert {id_ for id_ in ids if " " not in id_} == {"Cy"}
