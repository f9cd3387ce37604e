import errno
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from factsift import OutputError
from factsift.core.output import journal
from factsift.core.output.ownership import CHECKSUMS, unused_name
from factsift.core.output.staging import recover, staged_file, staged_folder
from factsift.core.paths import as_path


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
        with staged_file(tmp_path / unused_name(tmp_path / "review.csv")) as file:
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


ENTRIES = ["added", "facts.csv", "model/weights", "stale", CHECKSUMS]
FIRST, SECOND = ENTRIES[1:4], ENTRIES[:3]


def publish(folder, text, names):
    with staged_folder(folder, ENTRIES) as stage:
        (stage / "model").mkdir()
        for name in names:
            (stage / name).write_text(text)


def contents(folder):
    return {name: (folder / name).read_text() for name in ENTRIES if (folder / name).exists()}


def fail_once(monkeypatch, owner, function, name):
    """The call that names this file last is denied."""
    real = getattr(owner, function)

    def denied(*paths, **options):
        if paths[-1].name == name and "earlier" not in paths[-1].parts:
            monkeypatch.setattr(owner, function, real)
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(*paths, **options)

    monkeypatch.setattr(owner, function, denied)


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize("name", ["added", "facts.csv", "weights", "stale", CHECKSUMS])
def test_a_failed_change_leaves_the_earlier_files(tmp_path, monkeypatch, name, remote):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    folder = as_path(f"memory://{tmp_path.name}/out") if remote else tmp_path
    publish(folder, "first", FIRST)
    before = contents(folder)
    fail_once(monkeypatch, *((type(folder), "unlink") if name == "stale" else (journal, "_move")), name)
    with pytest.raises(OutputError, match="cannot write here: Permission denied"):
        publish(folder, "second", SECOND)
    assert contents(folder) == before
    publish(folder, "third", SECOND)
    assert contents(folder).keys() == {*SECOND, CHECKSUMS}


def test_the_next_command_undoes_a_killed_publish_but_no_edit(tmp_path):
    publish(tmp_path, "first", FIRST)
    before = contents(tmp_path)
    script = f"""
import os, pathlib
from factsift.core.output import journal
from factsift.core.output import staging
move = journal._move
journal._move = lambda file, to: os.kill(os.getpid(), 9) if to.name == {CHECKSUMS!r} else move(file, to)
with staging.staged_folder(pathlib.Path({str(tmp_path)!r}), {ENTRIES}) as stage:
    (stage / "model").mkdir()
    for name in {SECOND}:
        (stage / name).write_text("second")
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert (tmp_path / "model/weights").read_text() == "second"
    (tmp_path / "facts.csv").write_text("mine")
    recover(tmp_path / "model")
    assert contents(tmp_path) == before | {"facts.csv": "mine"}


def test_a_subfolder_on_another_disk_is_written(tmp_path, monkeypatch):
    def replace(file, target):
        if file.name == "weights":
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        return file.rename(target)

    monkeypatch.setattr(Path, "replace", replace)
    publish(tmp_path, "first", FIRST)
    assert (tmp_path / "model/weights").read_text() == "first"


def test_a_copy_without_the_hidden_folder_is_replaced_unless_edited(tmp_path):
    publish(tmp_path, "first", FIRST)
    shutil.rmtree(tmp_path / ".factsift")
    (tmp_path / "facts.csv").write_text("mine")
    with pytest.raises(OutputError, match="was changed"):
        publish(tmp_path, "second", SECOND)
    (tmp_path / "facts.csv").write_text("first")
    publish(tmp_path, "second", SECOND)
    assert (tmp_path / "facts.csv").read_text() == "second"
