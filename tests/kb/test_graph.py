import polars as pl
import pytest

import factsift as fs
from factsift.core.errors import InputError, SettingsError
from factsift.core.records import Entities
from factsift.core.tally import Tally
from factsift.formats.writing import write_facts
from factsift.kb.knowledge_base import read_knowledge_base

pytest.importorskip("pyoxigraph")

K, WD, WDT = "http://kb.example/", "http://wd.example/entity/", "http://wd.example/prop/direct/"
PREFIXES = f"""@prefix k: <{K}> . @prefix wd: <{WD}> . @prefix wdt: <{WDT}> .
@prefix p: <http://wd.example/prop/> . @prefix ps: <http://wd.example/prop/statement/> .
@prefix s: <{WD}statement/> . @prefix wikibase: <http://wikiba.se/ontology#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix schema: <http://schema.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
TURTLE = """
k:e1 a owl:NamedIndividual, k:Person ; skos:altLabel "Z. Quill" ;
    rdfs:label "佐伊"@zh, "Zo\\u00EB Quill"@en ; schema:name "Zoë Quill"@en ;
    k:born_in k:e2 ; k:lived_in k:e2,
    k:e3 ; k:born_on "1901"^^k:year ; k:owns [ k:in k:e2 ] .
k:e2 skos:prefLabel "Lowmere" ; a k:Town ; owl:sameAs k:other .
k:e4 rdfs:label "Ash" .
k:Person rdfs:label "person" .
k:lived_in rdfs:label "residence" .
"""
WIKIDATA = """
wd:Q1 a wikibase:Item ; rdfs:label "Ada"@en ; wdt:P31 wd:Q5 ; wdt:P19 wd:Q2 ; p:P19 s:Q1-a ;
    wdt:P214 "123" ; <http://wd.example/prop/direct-normalized/P214> <http://ids.example/123> ;
    wdt:P18 <http://files.example/Special:FilePath/Ada.jpg> ; a <http://wd.example/prop/novalue/P40> .
s:Q1-a a wikibase:Statement ; ps:P19 wd:Q2 ; wikibase:rank wikibase:NormalRank .
<https://wiki.example/wiki/Ada> a schema:Article ; schema:about wd:Q1 ; schema:name "Ada"@en ;
    schema:isPartOf <https://wiki.example/> .
wd:Q5 rdfs:label "human"@en .
wd:P19 rdfs:label "place of birth"@en .
"""


@pytest.fixture
def read(tmp_path):
    def read(content, name="kb.ttl", names=None, **options):
        (tmp_path / name).write_text(content, "utf-8-sig")
        tally = Tally()
        kb = read_knowledge_base(tmp_path / name, names, tally=tally, **options)
        ids = kb.entities.ids
        return [(ids[h], kb.relations[r], ids[t]) for h, r, t in kb.facts], kb.entities, tally

    return read


def test_turtle_with_labels_aliases_and_types(read):
    facts, entities, tally = read(PREFIXES + TURTLE)
    assert facts == [
        (f"{K}e1", K + r, K + t) for r, t in [("born_in", "e2"), ("lived_in", "e2"), ("lived_in", "e3")]
    ]
    assert entities == Entities(
        [f"{K}e1", f"{K}e2", f"{K}e4", f"{K}e3"],
        ["Zoë Quill", "Lowmere", "Ash", f"{K}e3"],
        ["person", "Town", "", ""],
        [(0, "佐伊"), (0, "Z. Quill")],
    )
    assert tally.dropped == {
        "triples whose object is a literal": 1,
        "triples with a blank node": 2,
        "triples about pages, files and the schema": 1,
    }


def test_a_table_of_names_goes_before_the_labels(read):
    _, entities, _ = read(PREFIXES + TURTLE, names=[(f"{K}e2", "Low Mere")])
    assert (entities.names[0], entities.aliases[0]) == ("Low Mere", (0, "Lowmere"))


def test_wikidata_gives_only_its_direct_facts(read):
    facts, entities, _ = read(PREFIXES + WIKIDATA)
    assert facts == [(f"{WD}Q1", f"{WDT}P19", f"{WD}Q2")]
    assert (entities.names, entities.types) == (["Ada", f"{WD}Q2"], ["human", ""])
    for name in ("P19", "wdt:P19", "Place of birth", f"<{WDT}P19>"):
        assert read(PREFIXES + WIKIDATA, relations=[name])[0] == facts
    facts, entities, _ = read(PREFIXES + WIKIDATA, relations="P31")
    assert (facts, "human" in entities.names) == ([(f"{WD}Q1", f"{WDT}P31", f"{WD}Q5")], True)


def test_relations_are_picked(read):
    facts, _, tally = read(PREFIXES + TURTLE, relations=["residence"])
    assert {relation for _, relation, _ in facts} == {f"{K}lived_in"}
    assert tally.dropped["facts of relations that were not picked"] == 1
    with pytest.raises(SettingsError, match="nearest valid names: born_in"):
        read(PREFIXES + TURTLE, relations="born")


def test_facts_are_written_with_the_same_iris(read, tmp_path):
    facts = [(f"{K}Zoë", f"{K}born_in", f"{K}e%202"), ("Bo <Ash>", "lived in", f"{K}e2")]
    write_facts(pl.DataFrame(facts, ["head", "relation", "tail"], orient="row"), tmp_path / "new.nt")
    written = (tmp_path / "new.nt").read_text("utf-8")
    assert "<urn:factsift:entity:Bo%20%3CAsh%3E> <urn:factsift:relation:lived%20in>" in written
    assert read(written, name="kb.txt")[0] == facts


def test_iris_survive_a_saved_model(tmp_path):
    people = range(60)
    graph = [f'k:p{n} rdfs:label "Ada{n}" . k:t{n} rdfs:label "Ash{n}" .' for n in people]
    graph += [f"k:p{n} k:bornIn k:t{n} ." for n in people[1:]]
    (tmp_path / "kb.ttl").write_text(PREFIXES + "\n".join(graph))
    texts = [f"Ada{n} was born in Ash{n}." for n in people]
    fs.run(texts, tmp_path / "kb.ttl", out=tmp_path / "run", system="mintz", top=1, threads=1)
    fs.extract(tmp_path / "run/model", texts[:1], out=tmp_path / "new.nt", top=1, threads=1)
    for name in ("run/facts.nt", "new.nt"):
        assert (tmp_path / name).read_text() == f"<{K}p0> <{K}bornIn> <{K}t0> .\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("k:a k:r .", "line 6: this is not valid N-Triples or Turtle"),
        ("k:a k:r " + "<<( k:a k:r " * 200, "line 6: triples are quoted more than 100 deep"),
        ("k:a k:r k:\0", "NUL"),
    ],
    ids=["syntax", "depth", "encoding"],
)
def test_a_bad_graph(read, content, message):
    with pytest.raises(InputError, match=message):
        read(PREFIXES + content)
