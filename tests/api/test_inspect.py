import json

import pytest

import factsift as fs
from factsift.cli import main


@pytest.fixture(scope="module")
def aligned():
    texts = [f"Ada{n} left Ash{n}, they wrote to Home." for n in range(25)] + ["Ada0 missed Ash0."]
    facts = [(f"Ada{n}", "left", f"Ash{n}") for n in range(25)] + [
        ("Ada0", "met", "Nobody Known"),
        ("Home", "", ""),
    ]
    return fs.inspect(fs.align(texts, facts, names="listed"))


def test_what_matched_and_what_did_not(aligned):
    assert aligned.relations.rows() == [("left", 25, 25, 26, False), ("met", 1, 0, 0, True)]
    assert aligned.unmatched_names.rows() == [("Nobody Known", "Nobody Known", 1)]
    assert aligned.frequent_names.select("name", "sentences", "reason").rows() == [
        ("Home", 25, "in many sentences")
    ]
    assert aligned.bag_sizes.rows() == [(1, 1, 148, 24, 148), (2, 2, 2, 1, 4)]


def test_samples_slice_back_to_their_names(aligned):
    assert aligned.samples["relation"].to_list() == ["left"] * 3 + ["NA"] * 3
    for sample in aligned.samples.to_dicts():
        for side in ("head", "tail"):
            assert sample["text"][sample[f"{side}_start"] : sample[f"{side}_end"]] == sample[f"{side}_name"]


def test_a_name_that_is_a_common_word(record):
    found = fs.inspect([record(f"{{h}} rained in {{t}} {n}", "It", f"Ash{n // 10}") for n in range(20)])
    assert found.frequent_names.select("written_as", "reason").rows() == [("It", "a common word")]


def test_overlap_between_splits(record):
    shared = record("{h} left {t}", relation="left")
    train = [shared, record("{h} saw {t}", tail="Brin")]
    test = [shared, record("{t} lost {h}", "Brin", "Ada Quill", "lost"), record("{h} saw {t}", "Bo", "Elm")]
    found = fs.inspect(train, test)
    assert found.others[0].summary["pairs"] == 3
    assert found.overlap.select("split", "also_in").unique().rows() == [("data 2", "data 1")]
    assert found.overlap.select("what", "shared", "of").rows() == [
        ("pairs", 2, 3),
        ("facts", 1, 2),
        ("sentences", 1, 3),
        ("entities", 3, 5),
        ("relations", 1, 2),
    ]


def test_the_command_prints_text_as_it_is_and_everything_as_json(record, tmp_path, capsys):
    path = tmp_path / "data.jsonl"
    path.write_text(json.dumps(record("[/red] {h} \x1b[2J left {t} :smile:", relation="[bold]left")))
    assert main(["inspect", str(path), str(path)]) == 0
    out = capsys.readouterr().out
    assert "  [bold]left\n    [/red] [Ada Quill]  [2J left {Lowmere} :smile:\n" in out
    assert "100.0%" in out
    assert main(["inspect", str(path), str(path), "--json", "--format", "opennre"]) == 0
    found = json.loads(capsys.readouterr().out)
    assert (found["samples"][0]["tail_name"], found["bag_sizes"][0]["pairs"]) == ("Lowmere", 1)
    assert (found["unmatched_names"], found["frequent_names"], found["others"][0]["rows"]) == ([], [], 1)
    assert found["overlap"][0]["shared"] == 1
