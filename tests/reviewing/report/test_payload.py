import json
from dataclasses import replace

from factsift.core.records import Entities
from factsift.reviewing.report.payload import payload_json


def test_a_contradicted_tail_is_named_even_if_no_listed_fact_has_it(make_run, fact):
    results = make_run([fact("Ada", "born_in", "Osk", conflict="Q7"), fact("Cy", "born_in", "Osk")])
    payload = json.loads(payload_json(replace(results, entities=Entities(["Q7"], ["Lowmere"], [""], []))))
    assert payload["facts"]["conflict_name"] == ["Lowmere", None, None]
