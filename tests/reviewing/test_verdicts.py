import gzip

import pytest

import factsift as fs
from factsift.reviewing.keys import key_of
from factsift.reviewing.learning import apply_verdicts, found_in
from factsift.reviewing.verdicts import KeyIndex, read_verdicts

BOND, ZOE = ("007", "born_in", "Lowmere"), ("Zoë", "born_in", "=Osk")
HEADER = "key,head,relation,tail,verdict\n"
TABLE = f"{HEADER}{key_of(*BOND)},7,born_in,Lowmere,no\n,Zoë,born_in,'=Osk,yes\n,Ada,born_in,Osk,\n"
CODEBOOK = KeyIndex(["007", "7", "Zoë", "Lowmere", "=Osk"], ["born_in", "died_in"])


def read(tmp_path, content, encoding="utf-8"):
    (tmp_path / "v.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return [CODEBOOK.find(verdict) for verdict in read_verdicts(tmp_path / "v.csv", encoding)]


def test_keys_never_change():
    assert key_of(*ZOE) == key_of("Zoe\u0308", "Born In", "=Osk") == "kdc4pgc6yjeze5eucglux724m"


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (TABLE, "utf-8"),
        (TABLE, "utf-16"),
        (TABLE.encode("cp1252"), "cp1252"),
        (gzip.compress(TABLE.encode()), "utf-8"),
        ("\ufeffMy verdicts\r\n" + TABLE.replace(",", " ; ").replace("\n", "\r\n\r\n"), "utf-8"),
        (TABLE.replace(",no", ",FALSE").replace(",yes", ",Y").replace("born_in", "Born_In"), "utf-8"),
        (TABLE.removeprefix(HEADER), "utf-8"),
        ("007,born_in,Lowmere,no\nZoë,born_in,=Osk,yes\n", "utf-8"),
        (f"Verdict,Key\nno,{key_of(*BOND).upper()}\nyes,{key_of(*ZOE)}\nyes,{key_of(*ZOE)}\n", "utf-8"),
    ],
)
def test_the_same_verdicts_however_they_were_saved(tmp_path, content, encoding):
    assert [(v.fact, v.verdict) for v in read(tmp_path, content, encoding)] == [(BOND, "no"), (ZOE, "yes")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TABLE + ",007,born_in,Lowmere,yes\n", "line 5: .* yes here, and no at v.csv, line 2"),
        (TABLE.replace(",no", ",perhaps"), "line 2: the verdict is 'perhaps'"),
        (TABLE + "k12,a,b,c,no\n", "line 5: 'k12' is the key of no fact"),
        (TABLE + ",Ada,,,no\n", "line 5: the verdict names no fact"),
        (TABLE.replace("7,born_in", "7,died_in"), "line 2: .* 'born_in' in place of 'died_in'"),
        (HEADER + ",Ada,born_in,Osk,\n", "no row has a verdict"),
        ("head,relation,tail\nAda,born_in,Osk\n", "line 1: .* header key,head,relation,tail,verdict"),
    ],
)
def test_a_bad_row_is_named(tmp_path, content, message):
    with pytest.raises(fs.InputError, match=message):
        read(tmp_path, content)


def test_verdicts_change_the_labels():
    text = ["Ada was born in Osk.", "Bo was born in Lowmere.", "Cy saw Osk.", "Cy was born in Lowmere."]
    known = [("Ada", "born_in", "Osk"), ("Cy", "born_in", "Osk"), ("Bo", "", ""), ("Lowmere", "", "")]
    earlier = [("Osk", "born_in", "Ada", "no"), ("X", "y", "Z", "no")]
    given = [
        ("Bo", "born_in", "Lowmere", "yes"),
        ("Cy", "born_in", "Osk", "no"),
        ("Cy", "born_in", "Lowmere", "unsure"),
        ("Ada", "born_in", "Bo", "no"),
    ]
    dataset, kept = apply_verdicts(fs.align(text, known), read_verdicts(given + earlier))
    ids = dataset.entities.ids
    assert [(ids[head], ids[tail]) for head, _, tail in dataset.facts] == [("Ada", "Osk"), ("Bo", "Lowmere")]
    assert len(dataset.labels) == 2
    judged = {(ids[head], ids[tail]): truth for head, _, tail, truth in dataset.verdicts}
    assert judged == {("Bo", "Lowmere"): 1, ("Osk", "Ada"): 0, ("Cy", "Osk"): 0, ("Ada", "Bo"): 0}
    assert len(kept) == 5
    assert dataset.tally.dropped["known facts that were rejected"] == 1
    assert dataset.tally.examples["verdicts on pairs that share no sentence"] == ["item 4"]
    with pytest.raises(fs.InputError, match=r"item 1: the fact \(X, y, Z\) has an entity or a relation"):
        found_in(dataset, read_verdicts(earlier[1:]))


def test_iris_that_differ_only_in_letter_case_are_different_relations():
    relations = ["http://example.org/birthPlace", "http://example.org/birthplace"]
    verdicts = read_verdicts([("Ada", relations[0], "Osk", "no"), ("Ada", relations[1], "Osk", "yes")])
    assert [KeyIndex(["Ada", "Osk"], relations).find(verdict).fact[1] for verdict in verdicts] == relations
