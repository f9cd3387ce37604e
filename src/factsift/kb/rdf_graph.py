"""An RDF graph as a table of facts and a table of names. Ids and relations stay the graph's own IRIs."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import polars as pl

from factsift.core.tally import Tally
from factsift.formats.items import Origin
from factsift.formats.rdf import XSD, Triple, local_name
from factsift.formats.tables.reading import Table
from factsift.kb.relations import Wanted, pick_relations

_W3 = r"http://www\.w3\.org/"
_RDF, _RDFS, _OWL = f"{_W3}1999/02/22-rdf-syntax-ns#", f"{_W3}2000/01/rdf-schema#", f"{_W3}2002/07/owl#"
_SKOS, _SCHEMA = f"{_W3}2004/02/skos/core#", r"https?://schema\.org/"
_FOAF, _DBPEDIA = r"http://xmlns\.com/foaf/0\.1/", r"http://dbpedia\.org/ontology/"
_WIKIBASE = r"http://wikiba\.se/ontology(-beta)?#"

_Link = tuple[int, str, str, str]  # the number of a triple, then its three IRIs
Role = Literal["name", "alias", "type", "statement", "direct", "schema", "page", "fact"]
_ROLES: dict[Role, str] = {  # the first that fits a predicate
    "name": rf"{_RDFS}label|{_SKOS}prefLabel|{_SCHEMA}name|{_FOAF}name",
    "alias": f"{_SKOS}(alt|hidden)Label|{_SCHEMA}alternateName",
    "type": f"{_RDF}type|.*/prop/direct/P31",
    "statement": rf".*/prop/(statement|qualifier|reference|direct-normalized)/.*|{_WIKIBASE}.*",
    "direct": r".*/prop/direct/P\d+",
    "schema": rf"({_RDF}|{_RDFS}|{_OWL}).*|{_SKOS}(\w+Match|inScheme)|{_W3}ns/prov#wasDerivedFrom",
    "page": rf".*/(wikiPage\w+|hasWikipedia\w+)|<(linksTo|hasGloss|hasWebsite|hasWikipedia\w+)>"
    rf"|{_DBPEDIA}thumbnail|{_FOAF}((isP|p)rimaryTopic(Of)?|depiction|homepage|page)"
    rf"|{_SCHEMA}(sameAs|url|image|mainEntityOfPage)",
    "fact": "(?s).*",
}
_VAGUE_TYPE = re.compile(rf"({_RDFS}|{_OWL}|{_WIKIBASE}|{_SCHEMA}Thing$)|.*/prop/novalue/")
_NO_ENTITY = re.compile(
    rf"({_RDF}|{_RDFS}|{_OWL})(\w*Property|Class|Ontology|Restriction)$"
    rf"|{_WIKIBASE}(Property|Dump|Statement|Reference|\w+Value)$"
)
_DATATYPES = {
    XSD + name: type_
    for type_, names in {
        "date": "date dateTime dateTimeStamp gYear gYearMonth",
        "number": "decimal integer double float int long short nonNegativeInteger positiveInteger",
    }.items()
    for name in names.split()
}
_UNTYPED_DATE = re.compile(r"\d{4}-\d\d-\d\d")  # other untyped digits are mostly identifiers
_ABOUT_THE_PAGE = re.compile(rf"{_SCHEMA}(version|dateModified)|.*/terms/modified")
_CATEGORY = re.compile(r"http://dbpedia\.org/resource/Category:")
_ABOUT = re.compile(f"{_SCHEMA}about")


@dataclass(frozen=True)
class Graph:
    facts: Table
    names: Table
    picked: set[str] | None  # the relations to learn, if not all
    literal_types: dict[str, str]  # "date" or "number", for the relations whose tails are such literals
    labels: dict[str, str]  # of the relations that have one


def read_graph(
    triples: Iterable[Triple], origin: Origin, wanted: Wanted, other_relations: list[str], tally: Tally
) -> Graph:
    """Types and other terms of RDF's own are relations only if they are `wanted` by name.

    The `other_relations`, those of the tables beside the graph, may be wanted too.
    """
    labels, types, links, literals = _sort_out(triples, tally)
    literal_types, valued = _with_values(links, literals, tally)
    links = sorted(links + valued) if valued else links
    if not labels and not links:
        raise origin.error(
            "the graph is empty: it has no label and no link between two IRIs", "Export it again"
        )
    predicates = {predicate for _, _, predicate, _ in links}
    # Wikidata labels the entity P19, and not the predicate P19.
    properties = {local_name(iri): iri for iri in labels if re.search(r"/P\d+$", iri)}
    twins = {iri: properties.get(local_name(iri), "") if "/prop/direct/" in iri else "" for iri in predicates}
    titles = {iri: [local_name(iri), *labels.get(iri, []), *labels.get(twins[iri], [])] for iri in predicates}
    picked = pick_relations(wanted, {name: [] for name in other_relations} | titles)

    meta = {iri for iri, own in types.items() if any(map(_NO_ENTITY.match, own))}
    meta |= set(twins.values())
    if any("/prop/direct/" in predicate for predicate in predicates):
        # Sitelinks and the notes on a dump are the pages that are about an item.
        meta |= {head for _, head, predicate, _ in links if _ABOUT.match(predicate)}
    for _, head, predicate, tail in links:
        if predicate.endswith("/wikiPageRedirects") and tail in labels:  # a redirect is another name
            labels[tail] = list(dict.fromkeys(labels[tail] + labels.get(head, [])))
            meta.add(head)
    facts = []
    for link in links:
        _, head, predicate, tail = link
        role = _role(predicate)
        leaves_home = predicate not in literal_types and _home(head) != _home(tail)
        if role in ("type", "schema", "page") and predicate in (picked or ()):
            facts.append(link)
        elif (
            head in meta
            or role in ("schema", "page")
            or _CATEGORY.match(tail)
            or (role == "direct" and leaves_home)
        ):
            tally.drop("triples about pages, files and the schema", examples=[predicate])
        elif role != "type":
            facts.append(link)

    def type_of(iri: str) -> str:
        telling = (type_ for type_ in types.get(iri, []) if not _VAGUE_TYPE.match(type_))
        return next((labels.get(type_, [local_name(type_)])[0] for type_ in telling), "")

    in_facts = dict.fromkeys(iri for _, head, _, tail in facts for iri in (head, tail))
    no_entities = meta.union(predicates, *types.values()).difference(in_facts)
    listed = [iri for iri in labels if iri not in no_entities]
    listed += [iri for iri in in_facts if iri in types and iri not in labels]
    names = [(0, iri, name, type_of(iri)) for iri in listed for name in labels.get(iri, [""])]
    return Graph(
        Table(origin, _frame(facts, "head", "relation", "tail"), has_header=True),
        Table(origin, _frame(names, "id", "name", "type"), has_header=True),
        picked,
        literal_types,
        {iri: own[1] for iri, own in titles.items() if len(own) > 1},
    )


def _with_values(
    links: list[_Link], literals: dict[tuple[str, str], list[_Link]], tally: Tally
) -> tuple[dict[str, str], list[_Link]]:
    """A predicate has dates, numbers or IRIs as its objects, whichever are the most."""
    most = Counter(predicate for _, _, predicate, _ in links) if literals else Counter[str]()
    types, kept = {}, []
    for (predicate, type_), own in sorted(literals.items(), key=lambda item: -len(item[1])):
        if len(own) > most[predicate]:
            types[predicate], most[predicate] = type_, len(own)
            kept += own
        else:
            tally.drop("triples whose object is a literal", len(own), examples=[predicate])
    return types, kept


def _sort_out(
    triples: Iterable[Triple], tally: Tally
) -> tuple[dict[str, list[str]], dict[str, list[str]], list[_Link], dict[tuple[str, str], list[_Link]]]:
    """The labels of each IRI, the one to show first, its types, and the other links between two IRIs.

    Last come the triples with a date or a number, by their predicate and that type.
    """
    labels: dict[str, list[tuple[bool, bool, int, str]]] = {}
    types: dict[str, list[str]] = {}
    literals: dict[tuple[str, str], list[_Link]] = {}
    links = []
    for number, (subject, predicate, object_, language, datatype) in enumerate(triples, 1):
        role, reason = _role(predicate), None
        if role == "statement" or ("/prop/P" in predicate and "/statement/" in object_):
            reason = "triples of Wikidata's statement nodes and other bookkeeping"
        elif not subject or (language is None and not object_):
            reason = "triples with a blank node"
        elif language is None:
            links.append((number, subject, predicate, object_))
            if role == "type":
                types.setdefault(subject, []).append(object_)
        elif role not in ("name", "alias"):
            type_ = _DATATYPES.get(datatype) or ("date" if _UNTYPED_DATE.fullmatch(object_) else "")
            if type_ and role in ("fact", "direct") and not _ABOUT_THE_PAGE.fullmatch(predicate):
                literals.setdefault((predicate, type_), []).append((number, subject, predicate, object_))
            else:
                reason = "triples whose object is a literal"
        elif object_.strip():
            is_foreign = language.partition("-")[0] not in ("", "en", "mul")
            labels.setdefault(subject, []).append((role == "alias", is_foreign, number, object_.strip()))
        if reason:
            tally.drop(reason, examples=[predicate])
    names = {iri: list(dict.fromkeys(name for *_, name in sorted(own))) for iri, own in labels.items()}
    return names, types, links, literals


@cache
def _role(predicate: str) -> Role:
    return next(role for role, pattern in _ROLES.items() if re.fullmatch(pattern, predicate))


def _home(iri: str) -> str:
    """Wikidata's items share a namespace, which its files, links and unknown values do not."""
    return iri.rpartition("/")[0]


def _frame(rows: list[_Link], *columns: str) -> pl.DataFrame:
    return pl.DataFrame(rows, {"line": pl.Int64} | dict.fromkeys(columns, pl.String), orient="row")
