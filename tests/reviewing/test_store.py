import polars as pl
import pytest

import factsift as fs
from factsift.reviewing.keys import key_of
from factsift.reviewing.learning import read_rejections
from factsift.reviewing.session import Session
from factsift.reviewing.store import Entry

ADA, BEA, CY = ("Ada0", "born_in", "Osk0"), ("Ada1", "mayor_of", "Osk1"), ("Ada2", "born_in", "Osk2")


def judge(session, fact, verdict):
    return session.judge([Entry(head=fact[0], relation=fact[1], tail=fact[2], verdict=verdict)], "")


def write_sheet(path, verdicts, encoding="utf-8"):
    rows = "".join(f"{','.join(fact)},{verdict}\n" for fact, verdict in verdicts.items())
    path.write_text(f"head,relation,tail,verdict\n{rows}", encoding)
    return path


def accepted(folder):
    return pl.read_csv(folder / "accepted.csv").select("head", "relation", "tail").rows()


@pytest.fixture
def results(make_run, people):
    return make_run(people(30))


@pytest.fixture
def session(results, folder):
    return Session(folder)


def test_the_last_verdict_wins_and_undoing_it_brings_back_the_one_before(session, stored, folder):
    judge(session, ADA, "yes")
    last = judge(session, ADA, "no")
    seen = session.changes("")["seen"]
    assert (stored(), accepted(folder)) == ({ADA: "no"}, [])
    session.judge([], undoes=last)
    assert (stored(), accepted(folder)) == ({ADA: "yes"}, [ADA])
    assert [entry["verdict"] for _, entry in session.changes(seen)["verdicts"]] == ["yes"]
    judge(session, ADA, "")
    assert stored() == {}


def test_a_line_that_a_kill_cut_off_loses_no_other(session, stored, folder):
    judge(session, ADA, "yes")
    whole = (log := folder / "verdicts.jsonl").read_bytes()
    for rest in whole[:1], whole[:-2]:
        log.write_bytes(whole + rest)
        assert stored() == {ADA: "yes"}
        judge(Session(folder), BEA, "no")
        assert stored() == {ADA: "yes", BEA: "no"}
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().rstrip().replace(b"\n", b"\r\n"))  # as an editor saves
    judge(session, CY, "no")
    assert stored() == {ADA: "yes", BEA: "no", CY: "no"}
    log.write_bytes(whole + b"what?\n" + whole)
    with pytest.raises(fs.InputError, match=r"verdicts\.jsonl, line 2: this line is damaged"):
        Session(folder)


def test_a_sheet_that_is_read_again_undoes_nothing(session, stored, folder, tmp_path):
    write_sheet(folder / "review.csv", {ADA: "yes", BEA: "yes"})
    other = write_sheet(tmp_path / "review.csv", {CY: "yes"})
    fs.calibrate(folder, other)
    for fact in ADA, CY:
        judge(session, fact, "no")
    write_sheet(folder / "review.csv", {ADA: "yes", BEA: "no"})
    fs.calibrate(folder, other)
    assert stored() == {ADA: "no", BEA: "no", CY: "no"}
    write_sheet(folder / "review.csv", {ADA: ""})
    fs.calibrate(folder, [(*BEA, "yes")])
    assert stored() == {ADA: "no", BEA: "yes", CY: "no"}
    assert str(tmp_path) not in (folder / "verdicts.jsonl").read_text()


def test_a_folder_of_the_first_release_keeps_its_verdicts_in_their_order(results, stored, folder):
    gone = ("Zoë", "born_in", "Far")
    write_sheet(folder / "review.csv", {ADA: "yes", CY: "no"})
    write_sheet(folder / "review-2.csv", {BEA: "yes"})
    rows = "".join(f"{key_of(*fact)},{','.join(fact)},no\n" for fact in (ADA, BEA, gone))
    (folder / "learned.csv").write_text(f"key,head,relation,tail,verdict\n{rows}", "utf-8")
    assert {verdict.fact for verdict in read_rejections(folder)} == {ADA, CY, gone}
    assert not (folder / "verdicts.jsonl").exists()
    Session(folder)
    assert stored() == {ADA: "no", BEA: "yes", CY: "no", gone: "no"}


def test_verdicts_in_teach_csv_are_kept_and_measure_nothing(results, drawn, stored, folder):
    verdicts = dict.fromkeys(drawn(results)[:20], "yes")
    write_sheet(folder / "teach.csv", verdicts)
    with pytest.warns(fs.FactsiftWarning, match="there is no estimate"):
        assert "reviewed_precision" not in fs.calibrate(folder).metrics
    assert (stored(), accepted(folder)) == (verdicts, list(verdicts))
    write_sheet(folder / "review.csv", verdicts)
    assert fs.calibrate(folder).metrics["reviewed_precision"]["30"]["estimate"] == 1


def test_a_few_rejections_in_the_sheet_of_a_short_list_are_no_sample(results, drawn, folder):
    write_sheet(folder / "review.csv", dict.fromkeys(drawn(results)[::9], "no"))
    assert "reviewed_precision" not in fs.calibrate(folder).metrics
    with pytest.raises(fs.InputError, match="others would bias it"):
        fs.calibrate(folder, precision=0.9)


def test_a_bad_sheet_or_an_edited_list_is_named_and_judging_goes_on(session, stored, folder):
    write_sheet(folder / "review.csv", {ADA: "perhaps"})
    (folder / "accepted.csv").write_text("mine")
    judge(session, BEA, "yes")
    assert "review.csv, line 2" in (problem := session.changes("")["problem"])
    assert "accepted.csv was changed" in problem
    assert (folder / "accepted.csv").read_text() == "mine"
    (folder / "accepted.csv").unlink()
    with pytest.warns(fs.FactsiftWarning, match="line 3: .* has a name that this run lacks"):
        write_sheet(folder / "review.csv", {ADA: "yes", ("Adda", "born_in", "Osk0"): "yes"})
        assert session.changes("")["problem"] == ""
    assert accepted(folder) == [BEA, ADA]


@pytest.mark.parametrize("content", ["", "key,head,relation,tail,verdict\r\n"])
def test_an_emptied_sheet_stops_nothing(results, folder, content):
    (folder / "review.csv").write_text(content)
    assert read_rejections(folder) == []


def test_a_sheet_in_another_encoding_is_read_once(make_run, fact, stored, folder):
    make_run([fact("Zoë", "born_in", "Osk")])
    write_sheet(folder / "review.csv", {("Zoë", "born_in", "Osk"): "no"}, "cp1252")
    fs.calibrate(folder, encoding="cp1252")
    assert [verdict.fact[0] for verdict in read_rejections(folder)] == ["Zoë"]
