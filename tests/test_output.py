import pytest

from factsift import OutputError
from factsift.output.receipts import spare_name
from factsift.output.staging import staged_file, staged_folder


def write(folder, text, names=("facts.csv", "model/weights")):
    with staged_folder(folder, ["facts.csv", "model/weights"]) as stage:
        (stage / "model").mkdir()
        for name in names:
            (stage / name).write_text(text)


def test_own_files_are_replaced_and_others_stay(tmp_path):
    write(tmp_path, "first")
    (tmp_path / "model/notes.txt").write_text("mine")
    write(tmp_path, "second", ["facts.csv"])
    assert (tmp_path / "facts.csv").read_text() == "second"
    assert [file.name for file in (tmp_path / "model").glob("[!.]*")] == ["notes.txt"]


def test_a_users_file_is_refused_before_the_work(tmp_path):
    (tmp_path / "facts.csv").write_text("mine")
    for staged in staged_folder(tmp_path, ["facts.csv"]), staged_file(tmp_path / "facts.csv"):
        with pytest.raises(OutputError, match="factsift did not write it"), staged:
            pytest.fail("the work began")
    assert (tmp_path / "facts.csv").read_text() == "mine"


def test_a_file_that_was_edited_meanwhile_is_kept(tmp_path):
    write(tmp_path, "first")
    with pytest.raises(OutputError, match="was changed"), staged_file(tmp_path / "facts.csv") as file:
        file.write_text("second")
        (tmp_path / "facts.csv").write_text("first, with my remarks")
    assert (tmp_path / "facts.csv").read_text() == "first, with my remarks"


def test_a_failure_leaves_nothing_behind(tmp_path):
    with pytest.raises(KeyboardInterrupt), staged_folder(tmp_path / "a/b", ["x"]) as stage:
        (stage / "x").write_text("half")
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_a_file_in_the_way_of_a_folder_is_named(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(OutputError, match="out: cannot write here"):
        write(tmp_path / "out", "first")


def test_a_file_to_fill_in_gets_a_name_that_loses_nothing(tmp_path):
    def write_sheet():
        with staged_file(tmp_path / spare_name(tmp_path / "review.csv")) as file:
            file.write_text("blank")
        return file.name

    assert [write_sheet(), write_sheet()] == ["review.csv"] * 2
    (tmp_path / "review.csv").write_text("filled")
    assert [write_sheet(), write_sheet()] == ["review-2.csv"] * 2
    (tmp_path / "review.csv").unlink()
    assert write_sheet() == "review-2.csv"  # so that no blank file of an earlier run is left over


def test_a_second_command_is_turned_away_and_harms_nothing(tmp_path):
    with staged_folder(tmp_path, ["facts.csv"]) as stage:
        (stage / "facts.csv").write_text("first")
        with pytest.raises(OutputError, match="another factsift command"):
            write(tmp_path, "second")
    assert (tmp_path / "facts.csv").read_text() == "first"
    write(tmp_path, "third")
    assert (tmp_path / "facts.csv").read_text() == "third"
