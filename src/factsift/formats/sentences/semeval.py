"""SemEval-2010 Task 8 and KBP37: a sentence with inline tags, then a label that gives the direction."""

import re
from collections.abc import Iterator

import polars as pl

from factsift.formats.sentences.source import Source
from factsift.formats.sentences.table import Record, lone_mention, table_of

_EXAMPLE = '7, a tab and "The <e1>hum</e1> came from a <e2>kettle</e2>.", and below it Cause-Effect(e2,e1)'
_NUMBER = re.compile(r"\d+\s+(?=\")|\d+\t")
_TAG = re.compile(r"<(/?e[12])>")
_DIRECTED = re.compile(r"(.*\S)\s*\(\s*(e1\s*,\s*e2|e2\s*,\s*e1)\s*\)")
_ORDERS = (["e1", "/e1", "e2", "/e2"], ["e2", "/e2", "e1", "/e1"])


def recognises(source: Source) -> bool:
    return not source.keys and any("<e1>" in line for line in source.opening)


def read(source: Source) -> pl.DataFrame:
    """Where labels are directed, a record is two rows: the pair with its label, and the reverse with none.

    With the first alone, the order of head and tail would give the label away: only a pair that has a
    relation would ever have its head second.
    """
    records, is_directed = [], False
    for number, sentence, label in _labelled_lines(source):
        record = _untagged(source, number, sentence)
        if direction := _DIRECTED.fullmatch(label):
            is_directed, label = True, direction[1]
            record = _reversed(record) if direction[2].startswith("e2") else record
        elif "(e" in label:
            raise source.malformed(f"the label {label[:40]!r} has a broken direction", _EXAMPLE, number)
        records.append(record._replace(labels=[label]))
    table = table_of(records)
    return pl.concat([table, table_of(map(_reversed, records))]) if is_directed else table


def _reversed(record: Record) -> Record:
    return record._replace(head=record.tail, tail=record.head, labels=[])


def _labelled_lines(source: Source) -> Iterator[tuple[int, str, str]]:
    lines = ((number, line.strip()) for number, line in source.lines())
    lines = (item for item in lines if not item[1].lower().startswith("comment:"))
    for number, sentence in lines:
        if not _TAG.search(sentence):
            raise source.malformed("expected a sentence with <e1> and <e2>", _EXAMPLE, number)
        _, label = next(lines, (0, ""))
        if not label or _TAG.search(label):
            fix = "Put it on the next line. SemEval's labelled test file is TEST_FILE_FULL.TXT"
            raise source.origin.error("the sentence has no label", fix, number)
        yield number, sentence, label


def _untagged(source: Source, number: int, line: str) -> Record:
    # No CSV reader, since the quote marks inside are not escaped.
    line = line[numbered.end() :].lstrip() if (numbered := _NUMBER.match(line)) else line
    parts = _TAG.split(line[1:-1] if line.startswith('"') and line.endswith('"') else line)
    pieces, tags = parts[::2], parts[1::2]
    if tags not in _ORDERS or not (pieces[1].strip() and pieces[3].strip()):
        raise source.malformed("expected one <e1>name</e1> and one <e2>name</e2>", _EXAMPLE, number)
    text = " ".join("".join(pieces).split())
    sides = {}
    for place in (1, 3):
        name, end = " ".join(pieces[place].split()), len(" ".join("".join(pieces[: place + 1]).split()))
        sides[tags[place - 1]] = lone_mention(text, name, "", end - len(name), end)
    return Record(number, text, None, sides["e1"], sides["e2"], [])
