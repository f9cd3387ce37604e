"""A dataset as OpenNRE lines in the `text` form."""

import json
from collections import defaultdict
from pathlib import Path

from factsift.core.records import NA, Dataset
from factsift.core.work.scratch import Scratch
from factsift.core.work.sorting import sorted_places
from factsift.formats.files import open_output


def write_opennre_lines(dataset: Dataset, path: Path, scratch: Scratch) -> None:
    """A line for each label of each row, NA included, in the order of the sentences. `.gz` is compressed."""
    entities, rows, pairs = dataset.entities, dataset.rows, dataset.pairs
    labels = defaultdict(list)
    for pair, relation in dataset.labels.tolist():
        labels[pair].append(dataset.relations[relation])

    def mention(entity: int, text: str, span: list[int]) -> dict[str, object]:
        fields = {"id": entities.ids[entity], "name": text[span[0] : span[1]], "pos": span}
        return fields | {"type": entities.types[entity]} if entities.types[entity] else dict(fields)

    in_order = (
        found
        for _, places in sorted_places(rows.sentence, scratch)
        for found in zip(places, pairs.offsets.searchsorted(places, side="right") - 1, strict=True)
    )
    with open_output(path) as file:
        for row, pair in in_order:
            text, spans = dataset.sentences.text[rows.sentence[row]], rows.text_spans[row].tolist()
            head, tail = (
                mention(pairs.head[pair], text, spans[:2]),
                mention(pairs.tail[pair], text, spans[2:]),
            )
            for relation in labels.get(pair, [NA]):
                record = {"text": text, "h": head, "t": tail, "relation": relation}
                file.write(f"{json.dumps(record, ensure_ascii=False)}\n".encode())
