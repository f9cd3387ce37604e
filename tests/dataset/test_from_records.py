import json

import polars as pl
import pytest

from factsift.core.errors import InputError
from factsift.dataset.opening import open_data

TOKENS = ["Zoë", "Quill", "left", "Lowmere", "."]
TEXT = " ".join(TOKENS)


def record(head=(0, 2), tail=(3, 4), relation="left", **fields):
    spans = {
        "h": {"id": "e1", "name": "zoe_quill", "pos": list(head)},
        "t": {"name": "Lowmere", "pos": list(tail)},
    }
    return ({} if "text" in fields else {"token": TOKENS}) | spans | {"relation": relation} | fields


def write(folder, records, dumps=json.dumps):
    (folder / "train.txt").write_text("".join(f"{dumps(record)}\n\n" for record in records), encoding="utf-8")
    return folder / "train.txt"


@pytest.mark.parametrize(
    "given",
    [
        record(),
        record((0, 1), (3, 3)),
        record((0, 9), (15, 22)),
        record((0, 9), (15, 22), text=TEXT),
        record((0, 8), (15, 21), text=TEXT),
        record(text=TEXT),
        record(text=TEXT, token=TOKENS),
    ],
)
def test_every_convention_and_source(tmp_path, given):
    for source in (
        lambda: [given],
        lambda: pl.DataFrame([given]),
        lambda: write(tmp_path, [given]),
        lambda: write(tmp_path, [given], repr),
    ):
        dataset = open_data(source())
        assert [dataset.sentences.words[token] for token in dataset.sentences.tokens] == TOKENS
        assert dataset.sentences.text[0] == TEXT
        assert dataset.rows.token_spans.tolist() == [[0, 2, 3, 4]]
        assert dataset.rows.text_spans.tolist() == [[0, 9, 15, 22]]
        assert (dataset.entities.ids, dataset.facts.tolist()) == (["e1", "Lowmere"], [[0, 1, 1]])


@pytest.mark.parametrize("spelling", ["NA", "no_relation", "None", "Other", "unknown"])
def test_no_relation(spelling):
    assert open_data([record(relation=spelling), record()]).relations == ["NA", "left"]


def test_another_spelling_of_no_relation():
    assert open_data([record(relation="nil"), record(relation="Other")], na="nil").relations == [
        "NA",
        "Other",
    ]
    assert open_data([record(relation="NA"), record(relation="Other")]).relations == ["NA", "Other"]


def test_repeated_records_share_a_row_and_keep_their_numbers():
    backwards = record(relation="NA", h=record()["t"], t=record()["h"])
    dataset = open_data([record(), record((4, 9)), backwards, record(anno_relation_list=["born_in", "NA"])])
    assert dataset.relations == ["NA", "born_in", "left"]
    assert dataset.records.tolist() == [[0, 0, 2], [2, 1, 0], [3, 0, 1], [3, 0, 0]]
    assert dataset.labels.tolist() == [[0, 1], [0, 2]]
    assert len(dataset.sentences) == 1


def test_a_few_wrong_spans_are_counted_and_more_stop_the_run(tmp_path):
    wrong = [record(tail=(3, 9)), record((2, 0)), record(tail=(2, 3))]
    assert open_data(write(tmp_path, [record(), *wrong])).tally.examples == {
        "a span is outside the text": ["train.txt, line 3"],
        "a span is reversed or empty": ["train.txt, line 5"],
        "a span is unlike its name": ["train.txt, line 7"],
    }
    with pytest.raises(InputError, match="line 3: a span is outside the text, and 6 of 7"):
        open_data(write(tmp_path, [record(), *wrong, *wrong]))


@pytest.mark.parametrize(
    "bad",
    [record(relation=None), record(h=None), record(head=[1]), record(head=[0, 1.5]), record(token=None), 7],
)
def test_a_malformed_record_is_named(tmp_path, bad):
    with pytest.raises(InputError, match=r"train\.txt, line 3"):
        open_data(write(tmp_path, [record(), bad]))


def test_a_line_is_never_run(tmp_path):
    with pytest.raises(InputError, match="line 1"):
        open_data(write(tmp_path, [f"open({str(tmp_path / 'ran')!r}, 'w')"], str))
    assert not (tmp_path / "ran").exists()
