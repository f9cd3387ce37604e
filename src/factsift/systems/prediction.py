"""The likeliest relation for sentences whose pair is marked and has no label."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from factsift.core.arrays import owners_of
from factsift.core.records import NA, Scorer
from factsift.dataset.opening import open_data
from factsift.formats.items import Origin, items_of

_RECORDS = Origin("the records")


def predict_relations(scorer: Scorer, records: Any) -> pl.DataFrame:
    items = [records] if isinstance(records, Mapping) else list(items_of(records, _RECORDS))
    if not items or not all(isinstance(item, Mapping) for item in items):
        fix = 'Pass dicts such as {"text": "Ada left Lowmere", "h": {"pos": [0, 3]}, "t": {"pos": [9, 16]}}'
        raise _RECORDS.error("these are not sentences with a marked pair", fix)
    dataset = open_data(
        [{**item, "relation": NA, "anno_relation_list": None} for item in items], format="opennre"
    )
    for reason, places in dataset.tally.examples.items():  # each record must get its answer
        raise _RECORDS.error(
            f"{reason}, in {places[0]}", 'Make each "pos" cover its name, with the end excluded'
        )
    rows, names = dataset.records[:, 1], pl.Series(dataset.entities.names)
    scores, pairs = scorer.score(dataset).rows[rows], owners_of(dataset.pairs.offsets)[rows]
    return pl.DataFrame(
        {
            "head_name": names[dataset.pairs.head[pairs]],
            "relation": pl.Series(scorer.relations)[scores.argmax(1)],
            "tail_name": names[dataset.pairs.tail[pairs]],
            "score": scores.max(1),
        }
    )
