"""A fact's key: a name for it that no spreadsheet rewrites.

A key is `k` and the codes of the head, the relation and the tail. It depends on nothing else, so a later run
finds the fact from it alone. People keep files with keys in them: these values must never change.
"""

import base64
import hashlib

import polars as pl

from factsift.core.records import plain_spelling
from factsift.kb.entities import id_key

_WIDTH = 8  # 40 bits: among a million entities, one in a million shares its code


def entity_code(id_: str) -> str:
    return base64.b32encode(hashlib.blake2b(id_key(id_).encode(), digest_size=5).digest()).decode().lower()


def relation_code(relation: str) -> str:
    """IRIs are exact: a graph may have both `birthPlace` and `birthplace`."""
    return entity_code(relation if "://" in relation else plain_spelling(relation))


def key_of(head: str, relation: str, tail: str) -> str:
    return f"k{entity_code(head)}{relation_code(relation)}{entity_code(tail)}"


def codes_in(key: str) -> tuple[str, str, str]:
    """The head's, the relation's and the tail's."""
    return key[1 : 1 + _WIDTH], key[1 + _WIDTH : 1 + 2 * _WIDTH], key[1 + 2 * _WIDTH :]


def keys_of(facts: pl.DataFrame) -> pl.Series:
    parts = [
        facts[column].replace_strict(
            {text: code(text) for text in facts[column].unique()}, return_dtype=pl.String
        )
        for column, code in (("head", entity_code), ("relation", relation_code), ("tail", entity_code))
    ]
    return ("k" + parts[0] + parts[1] + parts[2]).alias("key")
