"""Which layout a source has, by its content."""

from collections.abc import Callable

import polars as pl

from factsift.core.errors import unknown_name
from factsift.formats.corpora.pubtator import is_pubtator
from factsift.formats.sentences import cotype, deepke, nre, opennre, opennre_array, reside, semeval, tacred
from factsift.formats.sentences.source import Source

READERS: dict[str, Callable[[Source], pl.DataFrame]] = {
    "opennre": opennre.read,
    "opennre-array": opennre_array.read,
    "nre": nre.read,
    "gids": nre.read,
    "reside": reside.read,
    "tacred": tacred.read,
    "semeval": semeval.read,
    "kbp37": semeval.read,
    "cotype": cotype.read,
    "deepke": deepke.read,
}
CORPORA = ("docred", "pubtator")
"""These hold documents with their facts, not labelled sentences."""

_KEYS = {
    "opennre": opennre.KEYS,
    "opennre-array": opennre_array.KEYS,
    "reside": reside.KEYS,
    "tacred": tacred.KEYS,
    "cotype": cotype.KEYS,
    "deepke": deepke.KEYS,
    "docred": {"sents", "vertexSet", "labels"},
}


def layout_of(source: Source, chosen: str | None) -> str:
    """A key of `READERS`, or one of `CORPORA`."""
    if chosen is not None:
        if chosen.lower() not in (*READERS, *CORPORA):
            raise unknown_name("format", chosen, [*READERS, *CORPORA])
        return chosen.lower()
    # The nearest, so that a record with a key missing gets a message about that key.
    nearest = max(_KEYS, key=lambda name: len(_KEYS[name] & source.keys))
    if len(_KEYS[nearest] & source.keys) >= 2:
        return nearest
    if source.opening and not source.keys:
        if is_pubtator(source.opening[0]):
            return "pubtator"
        if deepke.recognises(source):
            return "deepke"
        if semeval.recognises(source):
            return "semeval"
        if nre.recognises(source):
            return "nre"
    found = f"the keys {sorted(map(str, source.keys))[:8]}" if source.keys else "".join(source.opening[:1])
    raise source.origin.error(
        f"these are not labelled sentences in a known layout (found {found.strip()[:100] or 'no objects'})",
        f"If they are meant to be, --format ({', '.join(READERS)}) tells what is amiss. "
        "For raw text and a table of facts, use `factsift align` or `factsift run`",
        next(source.lines())[0] if source.opening else 1,
    )
