import json
import shutil
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
import pytest

import factsift as fs
from factsift.systems.checking import choice

NAMES = [f"{first}{last}" for first in ("Al", "Bor", "Cas", "Dun", "Eld", "Fen") for last in "aeiouy"]
PEOPLE, TOWNS = [f"{name}n" for name in NAMES], [f"{name}wick" for name in NAMES]
ENTITIES = [(name, name) for name in PEOPLE + TOWNS]
BORN = [(person, "born_in", town) for person, town in zip(PEOPLE, TOWNS, strict=True)]
KNOWN, STATED, DENIED = BORN[:24], BORN[24:31], BORN[31:]
TEXTS = [
    *(f"{person} was born in {town}." for person, _, town in KNOWN + STATED),
    *(f"{person} was not born in {town}." for person, _, town in DENIED),
    *(f"{person} never saw {town}." for person, town in zip(PEOPLE, TOWNS[1:], strict=False)),
]
SCHEMA = [{"relation": "born_in", "wording": "{head} was born in {tail}."}]


@dataclass(frozen=True)
class Literal:
    """A checker for which a text states what it says word for word."""

    name: str = "literal"
    identity: tuple = ("literal",)
    questions_at_once: int = 16
    asked: list = field(default_factory=list)

    def __call__(self, questions):
        self.asked.extend(questions)
        return np.array([6.0 if claim[:-1] in text else -6.0 for text, claim in questions])


def listed(result):
    return sorted(result.facts.select("head", "relation", "tail").rows())


def renamed(facts, relation):
    return [(head, relation, tail) for head, _, tail in facts]


def run(facts=KNOWN, **options):
    return fs.run(TEXTS, facts, entities=ENTITIES, vectors="none", **{"checker": Literal()} | options)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    run(out=(out := tmp_path_factory.mktemp("checked") / "run"))
    return out


def test_the_list_is_what_the_text_states(folder):
    facts = pl.read_csv(folder / "facts.csv")
    assert sorted(facts.select("head", "relation", "tail").rows()) == sorted(STATED)
    assert facts["stated"].to_list() == pytest.approx([0.9975] * len(STATED), abs=1e-3)
    assert pl.read_csv(folder / "schema.csv").row(0)[:2] == ("born_in", "{head} was born in {tail}.")
    assert pl.read_csv(folder / "doubts.csv")["stated"].min() > 0.99
    assert json.loads((folder / "metrics.json").read_text())["checker"] == "literal"


def test_a_repeat_with_the_folders_own_schema_asks_nothing(folder):
    before, checker = (folder / "facts.csv").read_bytes(), Literal(questions_at_once=3)
    run(out=folder, checker=checker, schema=folder / "schema.csv")
    assert (checker.asked, (folder / "facts.csv").read_bytes()) == ([], before)


def test_extract_tries_the_next_sentence_and_top_lists_the_failures_last(folder):
    (one, _, town), (other, _, city) = DENIED[:2]
    texts = [f"{one} was not born in {town}.", f"So {one} was born in {town}."]
    texts.append(f"{other} was not born in {city}.")
    found = fs.extract(folder, texts, checker=Literal())
    assert found.table.select("head", "evidence").rows() == [(one, texts[1])]
    best = fs.extract(folder, texts, checker=Literal(), top=2).facts
    assert (best["head"].to_list(), (best["stated"] > 0.5).to_list()) == ([one, other], [True, False])


def test_a_code_is_listed_unchecked_until_it_has_a_wording():
    result = run(renamed(KNOWN, "P19"))
    assert len(result.facts) == result.facts["stated"].null_count() > 0
    assert "No wording was found for P19" in " ".join(result.advice)
    schema = [{"relation": "P19", "wording": "{head} was born in {tail}."}]
    assert listed(run(renamed(KNOWN, "P19"), schema=schema)) == sorted(renamed(STATED, "P19"))


def test_where_the_text_leaves_likely_facts_unstated_a_plain_name_is_still_checked(monkeypatch):
    def straying(check, drawn):
        return replace(check, relations=[replace(own, distant_margin=1) for own in check.relations])

    monkeypatch.setattr("factsift.facts.wordings.is_made_of", lambda *_: True)
    monkeypatch.setattr("factsift.facts.listing.with_trust", straying)
    result = run(renamed(KNOWN, "capital"))
    assert result.model.schema[1].wordings
    assert listed(result) == []


def test_the_direction_is_learnt_from_the_known_facts():
    result = run([fact[::-1] for fact in KNOWN])
    assert result.model.schema[1].wordings == ("{tail} was born in {head}.",)
    assert listed(result) == sorted(fact[::-1] for fact in STATED)


def test_without_the_network_the_facts_are_unchecked(monkeypatch):
    monkeypatch.setattr(choice, "pinned_folder", lambda *_: None)
    with pytest.warns(fs.FactsiftWarning, match="unchecked"):
        result = run(checker="default")
    assert len(result.facts) == result.facts["stated"].null_count() > 0
    assert result.metrics["checker"] is None
    assert "unchecked" in result.advice[1]


def test_check_gives_a_line_for_each_fact():
    facts = [STATED[0], DENIED[0], (PEOPLE[0], "born_in", TOWNS[9])]
    result = fs.check(TEXTS, facts, checker=Literal(), schema=SCHEMA)
    stated = {row[:3]: row[3] and round(row[3]) for row in result.facts.rows()}
    assert stated == dict(zip(facts, [1, 0, None], strict=True))


def test_check_gives_a_line_for_each_label(record):
    sentences = ["{h} never saw {t}", "{h} was born in {t}", "{h} left {t}"]
    records = [
        record(text, relation=relation)
        for text, relation in zip(sentences, ["NA", "born_in", "born_in"], strict=True)
    ]
    facts = fs.check(records, checker=Literal()).facts
    assert facts.select("row", pl.col("stated").round()).rows() == [(1, 1), (2, 0)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("She was born in the town of Lowmere.", choice.FOR_ENGLISH),
        ("Aspirin causes ulcers.", choice.FOR_ENGLISH),
        ("Sie wurde in der Stadt Lowmere geboren und ist dort geblieben.", choice.FOR_OTHERS),
        ("她出生于北京。", choice.FOR_OTHERS),
    ],
)
def test_the_language_chooses_the_checker(monkeypatch, text, name):
    monkeypatch.setattr(choice, "pinned_folder", lambda *_: "here")
    mentions = [{"id": "a", "start": 0, "end": 1}, {"id": "b", "start": len(text) - 2, "end": len(text) - 1}]
    dataset = fs.align([{"text": text, "mentions": mentions}], [("a", "r", "b")])
    assert choice.CheckerChoice(None, False, "cpu").for_text(dataset.sentences).name == name


def test_the_default_checker_takes_no_denial_or_guess_for_a_fact():
    if choice.pinned_folder(choice.FOR_ENGLISH, choice.REVISIONS[choice.FOR_ENGLISH]) is None:
        pytest.skip("the checker is out of reach")
    sentences = [
        "Velmarin caused nausea in most patients.",
        "No patient on Doxafen developed nausea.",
        "There is no evidence that Tarvole causes nausea.",
        "We asked whether Quenzil causes nausea.",
        "Orbitane was rumoured to cause nausea.",
    ]
    drugs = ["Velmarin", "Doxafen", "Tarvole", "Quenzil", "Orbitane"]
    facts = fs.check(sentences, [(drug, "causes", "nausea") for drug in drugs], checker="default").facts
    assert facts.filter(pl.col("stated") > 0.5)["head"].to_list() == ["Velmarin"]


def test_a_wording_is_enough_to_begin(tmp_path):
    schema = [*SCHEMA, {"relation": "owns", "wording": "{head} owns {tail}."}]
    result = run(None, schema=schema, relations="born_in", out=tmp_path)
    assert listed(result) == sorted(KNOWN + STATED)
    figures = result.metrics["relations"][0]
    assert (figures["facts"], figures["taught"], figures["would_help"]) == (0, 31, "types")
    assert (len(result.dataset.facts), len(result.doubts), result.metrics["dev"]) == (0, 0, None)
    assert len(fs.calibrate(tmp_path, verdicts=[(*fact, "yes") for fact in KNOWN]).facts) == 31
    options = {"schema": SCHEMA, "no_training": True, "out": tmp_path, "entities": ENTITIES}
    assert listed(fs.run(TEXTS, checker=Literal(), **options)) == sorted(STATED)
    assert (
        run(None, schema=SCHEMA, out=tmp_path).metrics["relations"][0]["taught"] > 0
    )  # in spite of 24 yeses


def test_an_empty_column_is_filled_and_only_it_is_taught(tmp_path):
    rows = [f"{person},,{town}" for person, town in zip(PEOPLE, TOWNS[1:], strict=False)]
    (tmp_path / "people.csv").write_text("\n".join(["Name,Birthplace,Never saw", *rows]))
    result = run(tmp_path / "people.csv", head_column="Name", out=tmp_path / "run")
    assert listed(result) == sorted(renamed(KNOWN + STATED, "Birthplace"))
    assert {own["relation"]: own["taught"] for own in result.metrics["relations"]} == {
        "Never saw": 0,
        "Birthplace": 31,
    }


def test_a_wording_that_nothing_states_is_named_as_the_cause():
    with pytest.raises(fs.InputError, match="no sentence that states a wording"):
        run(None, schema=[{"relation": "owns", "wording": "{head} owns {tail}."}])
    with pytest.raises(fs.InputError, match="with a checker"):
        run(None, schema=[{"relation": "owns", "wording": "{head} owns {tail}."}], checker="none")


def test_a_graphs_label_words_its_relation(tmp_path):
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    lines = [f"<x:{head}> <x:P19> <x:{tail}> ." for head, _, tail in KNOWN]
    lines += [f'<x:{id_}> {label} "{name}" .' for id_, name in [*ENTITIES, ("P19", "place of birth")]]
    (tmp_path / "graph.nt").write_text("\n".join(lines))
    result = fs.run(TEXTS, tmp_path / "graph.nt", checker=Literal(), vectors="none")
    assert result.model.schema[1].wordings == ("{head} was born in {tail}.",)


def test_check_does_not_fit_the_wording_to_false_facts():
    result = fs.check(TEXTS, [fact[::-1] for fact in KNOWN], checker=Literal())
    assert result.facts["stated"].to_list() == pytest.approx([0] * len(KNOWN), abs=0.01)
    assert result.advice[0].startswith("born_in was read as: {head} ")


def test_a_finer_date_states_a_vaguer_one_and_not_the_other_way_round():
    texts = ["Ada was born in 14 March 1952.", "Bo was born in 1903."]
    facts = fs.check(
        texts, [("Ada", "born_in", "1952"), ("Bo", "born_in", "1903-02-01")], checker=Literal()
    ).facts
    assert facts.select("tail", pl.col("stated").round()).rows() == [("1952", 1), ("1903-02-01", None)]


def test_an_edited_schema_is_kept_and_its_types_match_a_taggers(folder, tmp_path):
    out, edited = shutil.copytree(folder, tmp_path / "run"), "relation,wording,head_type\nborn_in,,place\n"
    (out / "schema.csv").write_text(edited)
    typed = [(name, name, "PER" if name in PEOPLE else "LOC") for name in PEOPLE + TOWNS]
    options = {"entities": typed, "no_training": True, "out": out, "checker": Literal()}
    assert fs.run(TEXTS, KNOWN, schema=out / "schema.csv", **options).facts.is_empty()
    assert ((out / "schema.csv").read_text(), (out / "schema-2.csv").is_file()) == (edited, True)
    with pytest.warns(fs.FactsiftWarning, match="was edited"):
        fs.run(TEXTS, KNOWN, **options)


def test_a_long_code_with_few_facts_stays_unchecked():
    result = run(renamed(KNOWN[:5], "CHEMDIS"), top=3)
    assert result.facts["stated"].null_count() == 3
    assert result.model.extract(TEXTS[24:28], checker=Literal(), top=2).facts["stated"].null_count() == 2


def test_a_checker_that_never_answers_stops_the_run():
    class Mute(Literal):
        def __call__(self, questions):
            return np.full(len(questions), np.nan)

    with pytest.raises(fs.FactsiftError, match="answered none"):
        run(checker=Mute())
