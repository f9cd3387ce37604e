"""N-Triples and Turtle, read and written by pyoxigraph."""

import io
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from factsift.core.errors import import_extra
from factsift.formats.folders import suffix_of
from factsift.formats.items import Origin
from factsift.formats.lines import decode_lines, opening_of

RDF_SUFFIXES = (".nt", ".ttl")
XSD = "http://www.w3.org/2001/XMLSchema#"
MAX_QUOTED = 100
"""How deep triples may be quoted within triples. The parser recurses there."""

_OPENING = re.compile(
    r"(@?(prefix\s+\S*:|base)\s*<|(<\w+:[^\s<>]*>|_:\S+)\s+<\w+:[^\s<>]*>\s+\S.*\.\s)", re.IGNORECASE
)
_IRI = re.compile(r"[a-z][a-z0-9+.-]*:\S|\w+://")
_POSITION = re.compile(r"^Parser error (at|between) .*?: ")


class Triple(NamedTuple):
    """A blank node or a quoted triple is ""."""

    subject: str
    predicate: str
    object: str
    language: str | None  # None unless the object is a literal
    datatype: str = ""  # a literal's


def load_pyoxigraph() -> ModuleType:
    return import_extra("pyoxigraph", extra="rdf", purpose="Reading or writing RDF")


def is_rdf(stream: io.BufferedReader, path: Path, encoding: str) -> bool:
    opening = "\n".join(line for line in opening_of(stream, encoding).splitlines() if line[:1] != "#")
    return suffix_of(path) in RDF_SUFFIXES or bool(_OPENING.match(opening.lstrip() + "\n"))


def local_name(iri: str) -> str:
    return re.split("[/#:]", iri.strip("<>").rstrip("/#"))[-1]


def read_triples(stream: io.BufferedReader, path: Path, encoding: str) -> Iterator[Triple]:
    """N-Triples is a subset of Turtle, so one parser reads both. Invalid IRIs pass, as dumps have some."""
    rdf, origin = load_pyoxigraph(), Origin(path)
    source = _Utf8(decode_lines(stream, path, encoding), origin)
    named, literal = rdf.NamedNode, rdf.Literal
    try:
        for subject, predicate, object_, _ in rdf.parse(
            source,
            rdf.RdfFormat.TURTLE,
            base_iri=f"file:///{quote(path.name, errors='replace')}",
            lenient=True,
        ):
            kind = type(object_)
            yield Triple(
                _id_of(subject.value) if type(subject) is named else "",
                _id_of(predicate.value),
                _id_of(object_.value) if kind is named else object_.value if kind is literal else "",
                (object_.language or "").lower() if kind is literal else None,
                object_.datatype.value if kind is literal else "",
            )
    except SyntaxError as error:
        problem = f"this is not valid N-Triples or Turtle ({_POSITION.sub('', error.msg)[:120]})"
        raise origin.error(problem, "Mend the statement, or export the file again", error.lineno) from error
    except MemoryError as error:  # how the parser says that its buffer is full
        raise origin.error("a term has more than 16 million bytes", "Shorten or remove it") from error


def _id_of(iri: str) -> str:
    """The reverse of what `write_triples` does to an id that is no IRI."""
    if "\n" in iri or " <" in iri:  # a lenient parser reads on to the next one's end
        raise SyntaxError(f"an IRI is never closed: {iri[:60]!r}")
    return unquote(iri.split(":", 3)[-1]) if iri.startswith("urn:factsift:") else iri


def write_triples(facts: Iterable[tuple[str, str, str, str | None]], file: Any) -> None:
    """N-Triples, which is Turtle too. An id or relation that is no IRI is put into a `urn:factsift:` one.

    A fact's last item is "date" or "number" if its tail is one, in canonical form, and so a typed literal.
    """
    rdf = load_pyoxigraph()

    def node(name: str, kind: str) -> Any:
        try:
            return rdf.NamedNode(name if _IRI.match(name) else "")
        except ValueError:
            return rdf.NamedNode(f"urn:factsift:{kind}:{quote(name)}")

    def literal(value: str, type_: str) -> Any:
        if type_ == "date":
            datatype = ("gYear", "gYearMonth", "date")[value.count("-")]
        else:
            value, datatype = value.partition(" ")[0], "decimal" if "." in value else "integer"
        return rdf.Literal(value, datatype=rdf.NamedNode(XSD + datatype))

    triples = (
        rdf.Triple(
            node(head, "entity"),
            node(relation, "relation"),
            literal(tail, type_) if type_ else node(tail, "entity"),
        )
        for head, relation, tail, type_ in facts
    )
    rdf.serialize(triples, file, rdf.RdfFormat.N_TRIPLES)


class _Utf8:
    """Lines as the binary file that the parser reads."""

    def __init__(self, lines: Iterator[str], origin: Origin) -> None:
        self._lines, self._origin = enumerate(lines, 1), origin
        self._waiting, self._depth = io.BytesIO(), 0

    def read(self, size: int) -> bytes:
        while not (content := self._waiting.read(size)):
            number, line = next(self._lines, (0, ""))
            if not line:
                break
            if "<<" in line or self._depth:
                self._count_quoted(line, number)
            self._waiting = io.BytesIO(line.encode())
        return content

    def _count_quoted(self, line: str, number: int) -> None:
        for mark in re.findall(r"<<\(|\)>>", line):
            self._depth = max(0, self._depth + (1 if mark == "<<(" else -1))
            if self._depth > MAX_QUOTED:
                problem = f"triples are quoted more than {MAX_QUOTED} deep"
                raise self._origin.error(problem, "Remove the statement", number)
