"""Triples as YAGO writes them in TSV: Turtle's terms with tabs between, perhaps after the fact's own id."""

import re
from collections.abc import Iterable, Iterator

from factsift.formats.items import Origin
from factsift.formats.rdf import XSD, Triple

_NODE = r"(?:<[^<>\t]*>|[a-z]+:[^\s:]+)"
_OPENING = re.compile(rf'(?:<[^<>\t]*>\t){{1,2}}{_NODE}\t(?:{_NODE}|".*)[\t\r\n]')
_LITERAL = re.compile(r'"(.*)"(?:@([\w-]+)|\^\^(\S+))?')
_ESCAPE = re.compile(r"\\(?:u([0-9a-cA-Ce-fE-F][0-9a-fA-F]{3})|(.))")
_UNKNOWN_PARTS = re.compile(r"(-##)+$")  # 1901-##-## is a year
_PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "xsd": XSD,
}


def is_term_lines(opening: str) -> bool:
    return bool(_OPENING.match(opening + "\n"))


def read_term_lines(lines: Iterable[str], origin: Origin) -> Iterator[Triple]:
    """A term that is no full IRI, such as `<Ada_Quill>`, stays as it is written."""
    for number, line in enumerate(lines, 1):
        if line.isspace():
            continue
        cells = [cell.strip() for cell in line.split("\t")]
        has_id = len(cells) > 3 and bool(cells[3]) and (not cells[0] or cells[0].startswith("<id"))
        if len(terms := cells[has_id : has_id + 3]) < 3 or not all(terms):
            raise origin.error("the line has no three terms", "Put a tab between them", number)
        subject, predicate = map(_iri, terms[:2])
        if literal := _LITERAL.fullmatch(terms[2]):
            text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else found[2], literal[1])
            language = "en" if literal[2] == "eng" else literal[2] or ""
            yield Triple(subject, predicate, _UNKNOWN_PARTS.sub("", text), language, _iri(literal[3] or ""))
        else:
            yield Triple(subject, predicate, _iri(terms[2]), None)


def _iri(term: str) -> str:
    if term.startswith(("<http://", "<https://")):
        return term[1:-1]
    prefix, _, name = term.partition(":")
    return _PREFIXES[prefix] + name if prefix in _PREFIXES else term
