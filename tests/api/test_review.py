import csv
import errno
import json
import shutil
from pathlib import Path

import polars as pl
import pytest

import factsift as fs
from factsift.cli import main
from factsift.reviewing.keys import key_of
from factsift.reviewing.verdicts import read_verdicts, write_sheet

COLUMNS = "head", "relation", "tail"
SMALL = {"system": "pcnn+att", "config": {"hidden_width": 32}}


def run(toy_text, out, **options):
    options = {"entities": toy_text["names"], "top": 300, **SMALL} | options
    return fs.run(toy_text["corpus"], options.pop("kb", toy_text["kb"]), out=out, **options)


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def triple(row):
    return tuple(row[column] for column in COLUMNS)


def fill(sheet, hidden, target=None):
    """Answer as a person would, in a spreadsheet that makes dates of the ids."""
    rows = rows_of(sheet)
    verdicts = {triple(row): "yes" if triple(row) in hidden else "no" for row in rows}
    filled = [row | {"verdict": verdicts[triple(row)], "tail": "1-Mar"} for row in rows]
    pl.DataFrame(filled).write_csv(target or sheet, separator=";", include_bom=True)
    return verdicts


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.fixture(scope="module")
def first(toy_text, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    return run(toy_text, folder), folder


@pytest.fixture
def out(first, tmp_path):
    return shutil.copytree(first[1], tmp_path / "out [1]")


def test_the_review_file_is_a_blank_draw_and_nothing_is_yet_a_probability(first, out):
    rows = rows_of(out / "review.csv")
    assert ",".join(rows[0]) == "key,head,relation,tail,verdict,head_name,tail_name,evidence,document"
    assert len({row["key"] for row in rows if not row["verdict"]}) == 100
    assert set(map(triple, rows)) <= set(first[0].facts.select(COLUMNS).rows())
    assert "probability" not in rows_of(out / "facts.csv")[0]
    assert not (out / "facts.nt").exists()


def test_doubts_put_a_false_fact_first(toy_text, first, tmp_path):
    known = [triple(row) for row in rows_of(toy_text["kb"])]
    head, _, tail = next(fact for fact in known if fact[1] == "born_in")
    run(toy_text, tmp_path, kb=[*known, (head, "mayor_of", tail)])
    doubts = rows_of(tmp_path / "doubts.csv")
    assert triple(doubts[0]) == (head, "mayor_of", tail)
    assert head in doubts[0]["evidence"]
    assert set(map(triple, doubts[1:])) == set(known)
    assert pl.Series(float(row["score"]) for row in doubts).is_sorted()


def test_calibrate_estimates_exports_and_can_be_repeated(first, out, toy_text, capsys):
    hidden, before = toy_text["hidden"], files_of(out)
    verdicts, lines = fill(out / "review.csv", hidden), before["facts.jsonl"].splitlines()
    sheet = (out / "review.csv").read_bytes()
    assert main(["calibrate", str(out), "--verdicts", str(out / "review.csv"), "--precision", "0.9"]) == 0
    assert "top     300" in capsys.readouterr().out
    shares = json.loads((out / "metrics.json").read_text())["reviewed_precision"]
    assert list(shares) == ["100", "300"]
    for n, share in shares.items():
        right = len(hidden.intersection(first[0].facts.head(int(n)).select(COLUMNS).rows())) / int(n)
        assert share["low"] < right < share["high"] < share["low"] + 0.3
    facts = [json.loads(line) for line in (out / "facts.jsonl").read_text().splitlines()]
    probability = [fact.pop("probability") for fact in facts]
    assert facts == list(map(json.loads, lines))
    assert probability[0] > 0.9 > 0.1 > probability[-1]
    exported = set(map(triple, rows_of(out / "facts-0.9.csv")))
    assert len(exported & hidden) >= 0.85 * max(len(exported), len(hidden))
    assert "no" not in {verdicts.get(fact) for fact in exported}

    once = files_of(out)
    fs.calibrate(out, out / "review.csv", precision=0.9)
    assert files_of(out) == once
    assert once["review.csv"] == sheet
    nothing = fs.calibrate(out, [(*fact, "no") for fact in verdicts], precision=0.9)
    assert (len(nothing.export), rows_of(out / "facts-0.9.csv")) == (0, [])


@pytest.mark.parametrize("n_answered", [100, 40])
def test_picked_facts_do_not_move_the_estimate(first, out, toy_text, n_answered):
    def judged(facts):
        return [(*fact, "yes" if fact in toy_text["hidden"] else "no") for fact in facts]

    drawn = list(map(triple, rows_of(out / "review.csv")))
    plain = fs.calibrate(out, judged(drawn[:n_answered]))
    best = [fact for fact in first[0].facts.select(COLUMNS).rows()[:30] if fact != drawn[n_answered % 100]]
    picked = fs.calibrate(out, judged(drawn[:n_answered] + best))
    assert picked.metrics["reviewed"]["facts"]["picked"] == len(set(best) - set(drawn[:n_answered])) > 0
    assert picked.metrics["reviewed_precision"] == plain.metrics["reviewed_precision"]
    assert picked.facts.equals(plain.facts)


def test_verdicts_on_random_known_facts_measure_the_noise(first, out):
    drawn = first[0].doubts[first[0].metrics["review"]["doubts"]].select(COLUMNS).rows()
    result = fs.calibrate(out, [(*fact, "no" if at < 31 else "yes") for at, fact in enumerate(drawn)])
    assert result.metrics["unstated"]["estimate"] == 0.31
    assert "probability" not in result.facts.columns


def test_what_calibrate_cannot_use_is_named_and_changes_nothing(first, out, tmp_path):
    before, drawn = files_of(out), first[0].metrics["review"]["facts"]
    fact = first[0].facts.row(drawn[0])[:3]
    (tmp_path / "v.csv").write_text(f"key,verdict\n{key_of(*fact)},yes\n{key_of('a', 'b', 'c')},no\n")
    for folder, verdicts, options, message in [
        (out, tmp_path / "v.csv", {}, "v.csv, line 3: the fact .* is not among this run's"),
        (out, out / "review.csv", {}, "no row has a verdict"),
        (out, [(*fact, "yes")], {"precision": 90}, "such as 0.9"),
        (out, [(*fact, "yes")], {"precision": 0.5, "out": out / "facts.csv"}, "Choose another place"),
        (tmp_path, [(*fact, "yes")], {}, "not the folder of a run"),
    ]:
        with pytest.raises(fs.FactsiftError, match=message):
            fs.calibrate(folder, verdicts, **options)
    assert files_of(out) == before


def test_a_rejected_fact_never_comes_back_and_no_verdict_is_overwritten(first, out, toy_text):
    judged = fill(out / "review.csv", toy_text["hidden"])
    sheet = (out / "review.csv").read_bytes()
    second = run(toy_text, out, verdicts=out / "review.csv", top=10**6)
    assert not judged.keys() & set(second.facts.select(COLUMNS).rows())
    assert len(second.dataset.facts) == len(first[0].dataset.facts) + list(judged.values()).count("yes")
    assert len(second.dataset.verdicts) == 100
    with pytest.warns(fs.FactsiftWarning, match=r"no estimate.*review-2\.csv"):
        fs.calibrate(out, out / "review.csv")

    judged |= fill(out / "review-2.csv", toy_text["hidden"])
    doubted = first[0].doubts.row(0)[:3]
    with (out / "review-2.csv").open("a") as file:
        file.write(f"{key_of(*doubted)};;;;no\n")
    last = run(toy_text, out, verdicts=out / "review-2.csv", top=10**6)
    assert not {*judged, doubted} & set(last.facts.select(COLUMNS).rows())
    assert doubted not in last.doubts.select(COLUMNS).rows()
    assert len(rows_of(out / "learned.csv")) == 201
    assert (out / "review.csv").read_bytes() == sheet
    assert {file.name for file in out.glob("review*")} == {"review.csv", "review-2.csv", "review-3.csv"}


def test_a_graph_gets_its_new_facts_as_triples(toy_text, tmp_path):
    pytest.importorskip("pyoxigraph")
    known = [
        (row["head"], "http://example.org/" + row["relation"], row["tail"]) for row in rows_of(toy_text["kb"])
    ]
    result = run(toy_text, tmp_path, kb=known, top=2, system="mintz", config=None)
    lines = (tmp_path / "facts.nt").read_text().splitlines()
    assert [line.split()[1] for line in lines] == [f"<{name}>" for name in result.facts["relation"]]


def test_word_weights_reach_the_evidence_and_survive_calibrate(toy_text, tmp_path):
    result = run(toy_text, tmp_path, system="pcnn+2att", top=20)
    for fact in result.facts.head(3).iter_rows(named=True):
        evidence = fact["evidence"][0]
        view = result.model.attention(result.dataset, fact["head"], fact["tail"])
        (own,) = (sentence for sentence in view.sentences if sentence.tokens == evidence["text"].split())
        heaviest = max(evidence["words"], key=lambda word: word["weight"])
        assert heaviest["weight"] == pytest.approx(max(own.word_weights), abs=1e-3)
        token = own.tokens[evidence["text"][: heaviest["start"]].count(" ")]
        assert evidence["text"][heaviest["start"] : heaviest["end"]] == token
    calibrated = fs.calibrate(tmp_path, [(*fact, "yes") for fact in result.facts.select(COLUMNS).rows()])
    assert len(calibrated.facts["evidence"][0][0]["words"]) == len(result.facts["evidence"][0][0]["words"])
    assert "<mark" in calibrated._repr_html_()


def test_calibrate_refuses_facts_that_are_not_those_of_the_draw(first, out, toy_text):
    other = first[0].model.extract(toy_text["corpus"], out=out / "facts.jsonl", top=300).facts
    with pytest.raises(fs.InputError, match="do not come from one run"):
        fs.calibrate(out, [(*fact, "yes") for fact in other.select(COLUMNS).rows()])


def test_calibrate_keeps_the_columns_of_an_empty_list(tmp_path):
    known = [(f"Ada{n}", "born_in", f"Lowmere{n}") for n in range(20)]
    texts = [f"{head} was born in {tail} ." for head, _, tail in known]
    assert fs.run(texts, known, out=tmp_path, system="mintz").facts.is_empty()
    before = (tmp_path / "facts.csv").read_bytes()
    fs.calibrate(tmp_path, [(*fact, "yes") for fact in known])
    assert (tmp_path / "facts.csv").read_bytes() == before


def test_a_review_file_is_read_back_whatever_its_evidence_holds(first, tmp_path):
    evidence = pl.col("evidence").list.eval(pl.element().struct.with_fields(text=pl.lit('A \0"b",\r\n c')))
    write_sheet(first[0].facts.with_columns(evidence), [0], sheet := tmp_path / "review.csv")
    assert rows_of(sheet)[0]["evidence"] == 'A "b", c'
    fill(sheet, set())
    assert [verdict.key for verdict in read_verdicts(sheet)] == [key_of(*first[0].facts.row(0)[:3])]


def test_calibrate_finds_the_runs_own_review_and_refuses_one_that_it_learned_from(toy_text, out):
    fill(out / "review.csv", toy_text["hidden"])
    with pytest.raises(fs.InputError, match="The run has one of that name"):
        fs.calibrate(out, "review.csv")
    assert "probability" in fs.calibrate(out).facts.columns
    run(toy_text, out, verdicts=out / "review.csv", epochs=3)
    with pytest.raises(fs.InputError, match=r"others would bias it.*review-2.csv"):
        fs.calibrate(out, out / "review.csv", precision=0.9)


def test_a_copy_without_the_hidden_folder_is_calibrated_and_keeps_edits(out, toy_text, capsys):
    fill(out / "review.csv", toy_text["hidden"])
    expected, before = fs.calibrate(out, precision=0.9), files_of(out)
    shutil.rmtree(out / ".factsift")
    (out / "facts.csv").write_text("mine")
    with pytest.raises(fs.OutputError, match=r"facts\.csv was changed"):
        fs.calibrate(out)
    (out / "facts.csv").write_bytes(before["facts.csv"])
    assert main(["calibrate", str(out), "--precision", "0.9"]) == 0
    assert files_of(out) == before
    assert expected.metrics["export"]["file"] == "facts-0.9.csv"
    assert str(out / "facts-0.9.csv") in "".join(capsys.readouterr())
    fs.calibrate(out, precision=0.9, out=out.parent / "best.csv")
    assert str(out.parent) not in (out / "metrics.json").read_text()


@pytest.mark.parametrize(
    "name", ["facts.jsonl", "doubts.jsonl", "metrics.json", "report.html", "facts.csv.sha256"]
)
def test_calibrate_names_an_unreadable_file(out, toy_text, monkeypatch, name):
    fill(out / "review.csv", toy_text["hidden"])
    real = Path.open

    def denied(path, *arguments, **options):
        if path.name == name:
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", denied)
    with pytest.raises(fs.InputError, match=f"{name}: cannot be read: Permission denied"):
        fs.calibrate(out)


def test_a_run_replaces_a_copy_without_the_hidden_folder(out, toy_text):
    shutil.rmtree(out / ".factsift")
    run(toy_text, out, system="mintz", config=None, top=2)
    assert len(rows_of(out / "facts.csv")) == 2
    assert [file.name for file in out.glob("review*")] == ["review.csv"]
