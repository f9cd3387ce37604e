"""A dataset as OpenNRE lines in the `text` form."""

import json
from collections import defaultdict
from pathlib import Path

import numpy as np

from factsift.formats.files import open_output
from factsift.records import NA, Dataset, owners_of


def write_opennre_lines(dataset: Dataset, path: Path) -> None:
    """A line for each label of each row, NA included, in the order of the sentences. `.gz` is compressed."""
    entities, rows, pairs = dataset.entities, dataset.rows, dataset.pairs
    labels = defaultdict(list)
    for pair, relation in dataset.labels.tolist():
        labels[pair].append(dataset.relations[relation])

    def mention(entity: int, text: str, span: list[int]) -> dict[str, object]:
        fields = {"id": entities.ids[entity], "name": text[span[0] : span[1]], "pos": span}
        return fields | {"type": entities.types[entity]} if entities.types[entity] else dict(fields)

    pair_of = owners_of(pairs.offsets).tolist()
    with open_output(path) as file:
        for row in np.argsort(rows.sentence, kind="stable"):
            pair, text, spans = (
                pair_of[row],
                dataset.sentences.text[rows.sentence[row]],
                rows.text_spans[row].tolist(),
            )
            head, tail = (
                mention(pairs.head[pair], text, spans[:2]),
                mention(pairs.tail[pair], text, spans[2:]),
            )
            for relation in labels.get(pair, [NA]):
                record = {"text": text, "h": head, "t": tail, "relation": relation}
                file.write(f"{json.dumps(record, ensure_ascii=False)}\n".encode())
