"""The manual's examples: each `sh` and `python` block of a page runs, in order, in a folder of toy files."""

import json
import re
import shlex
import shutil
from dataclasses import fields
from pathlib import Path

import openpyxl
import polars as pl
import pytest

from factsift.cli import main
from factsift.systems.settings import LinearSettings, Settings
from factsift.systems.training.recipe import shipped_configs

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
BLOCK = re.compile(r"```(sh|python|toml)\n(.*?)```", re.DOTALL)
# The example of adding a system is part of a module, and has a test of its own.
WITH_EXAMPLES = [name for name in PAGES if BLOCK.search(PAGES[name].read_text()) and "adding" not in name]
NEW_FACT = "Zed Yarrow", "born_in", "Lowmere3"


@pytest.fixture
def users_folder(tmp_path, monkeypatch, toy, toy_text, toy_files, record):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(
        "factsift.systems.training.loop._STEPS", 1
    )  # so that each training takes its fewest epochs
    for folder in "texts", "new-texts":
        Path(folder).mkdir()
    shutil.copy(toy_text["corpus"], "texts")
    Path("new-texts/news.txt").write_text(f"{NEW_FACT[0]} was born in {NEW_FACT[2]} in 1901 .")
    for file in toy_files.values():
        shutil.copy(file, ".")
    with Path("test.jsonl").open("a") as lines:
        pl.DataFrame([record("{h} was born in {t} .", relation="born_in")]).write_ndjson(lines)
    facts = pl.read_csv(shutil.copy(toy_text["kb"], "facts.csv"))
    facts.rename({"head": "Name"}).pivot("relation", index="Name").write_csv("people.csv")
    Path("glove.txt").write_text("born 1 0 0 0 0 0 0 0\nmayor 0 1 0 0 0 0 0 0\n")


def review(hidden):
    path = Path("results", json.loads(Path("results/metrics.json").read_bytes())["review"]["file"])
    sheet = pl.read_csv(path)
    verdicts = [
        "yes" if fact in {*hidden, NEW_FACT} else "no"
        for fact in sheet.select("head", "relation", "tail").rows()
    ]
    sheet.with_columns(verdict=pl.Series(verdicts)).write_csv(path)


@pytest.mark.parametrize("page", WITH_EXAMPLES)
@pytest.mark.usefixtures("users_folder")
def test_the_examples_run(page, toy_text, monkeypatch):
    monkeypatch.setattr("webbrowser.open", print)
    monkeypatch.setattr("factsift.reviewing.server.Server.serve", lambda server: review(toy_text["hidden"]))
    names = {}
    for language, block in BLOCK.findall(PAGES[page].read_text()):
        if language == "python":
            exec(block, names)
        elif language == "toml":
            Path(block.split()[1]).write_text(block)  # its first line is a comment with its name
        for program, *arguments in map(shlex.split, block.splitlines()) if language == "sh" else ():
            if arguments[0] == "calibrate":
                review(toy_text["hidden"])
            assert (program, main(arguments)) == ("factsift", 0)
    if page == "tutorial.md":
        assert NEW_FACT in pl.read_csv("results/facts.csv").filter(first_run=2)[:, :3].rows()
        titles, *rows = openpyxl.load_workbook("results/people-filled.xlsx").active.values
        filled = {(row[0], title, cell) for row in rows for title, cell in zip(titles, row, strict=True)}
        assert NEW_FACT in filled
        assert len(filled & toy_text["hidden"]) > 0.7 * len(toy_text["hidden"])


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page].read_text()):
        path = PAGES[page].parent / (target or page)
        assert path.is_file()
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_setting_and_shipped_config_is_documented():
    text = PAGES["settings.md"].read_text()
    names = [field.name for kind in (Settings, LinearSettings) for field in fields(kind)]
    assert [name for name in [*names, *shipped_configs()] if f"`{name}`" not in text] == []
