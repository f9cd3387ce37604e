import io

import openpyxl
import pytest
from openpyxl.styles import Font

from factsift import InputError
from factsift.reviewing.filling import filled_in, wide_table_of
from factsift.reviewing.inputs import RunInputs
from factsift.reviewing.store import Entry

ROWS = [
    ["Our people"],
    [],
    [None, "Name", "Born in", "Mayor of"],
    [None, "Ada", "Osk", "Ashby"],
    [None, "Bo", "N/A", None],
]
ACCEPTED = [
    ("Ada", "born_in", "Osk"),
    ("Ada", "Mayor of", "Brin"),
    ("Bo", "Born in", "=1+1"),
    ("007", "Mayor of", "Osk"),
    ("007", "Mayor of", "Brin"),
    ("Bo", "Spouse", "Ada"),
]


def fill(path, facts):
    before, entries = path.read_bytes(), []
    for head, relation, tail in facts:
        details = {"tail_name": tail, "evidence": "So it\x00says.", "document": "d1"}
        entries.append(Entry(head=head, relation=relation, tail=tail, verdict="yes", **details))
    table = wide_table_of(RunInputs(kb=[path.with_name("gone.csv"), path], head_column="name"))
    book = openpyxl.load_workbook(io.BytesIO(filled_in(table, entries)))
    assert (table.filled_name, path.read_bytes()) == ("people-filled.xlsx", before)
    return book


def workbook():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    return book


@pytest.mark.parametrize("name", ["people.xlsx", "people.csv"])
def test_accepted_facts_go_into_their_cells_as_marked_text(tmp_path, name):
    if (path := tmp_path / name).suffix == ".xlsx":
        workbook().save(path)
    else:
        path.write_text("\r\n".join(";".join(cell or "" for cell in row) for row in ROWS), "utf-8-sig")
    sheet = fill(path, ACCEPTED).active
    assert [[cell.value for cell in row] for row in sheet["B3:E6"]] == [
        ["Name", "Born in", "Mayor of", "Spouse"],
        ["Ada", "Osk", "Ashby; Brin", None],
        ["Bo", "=1+1", None, "Ada"],
        ["007", None, "Osk; Brin", None],
    ]
    marked = {cell.coordinate for row in sheet for cell in row if cell.fill.fill_type}
    assert marked == {"D4", "C5", "B6", "D6", "E3", "E5"}
    assert (sheet["C5"].data_type, sheet["D4"].comment.text) == ("s", "Brin: So it says. (d1)")


def test_a_workbook_keeps_its_formats_formulas_and_other_sheets(tmp_path):
    book = workbook()
    book.active["B3"].font, book.active["D5"] = Font(bold=True), '=IF(TRUE,"","")'
    book.create_sheet("Notes", 0)["A1"] = "Mine"
    book.save(tmp_path / "people.xlsx")
    notes, sheet = fill(tmp_path / "people.xlsx", [("Bo", "Mayor of", "Osk")])
    assert (notes["A1"].value, sheet["B3"].font.bold, sheet["D5"].value) == ("Mine", True, '=IF(TRUE,"","")')
    assert [cell.value for cell in sheet[6]] == [None, "Bo", None, "Osk"]


def test_a_workbook_that_cannot_be_copied_is_named(tmp_path):
    (tmp_path / "people.xlsx").write_text("Name,Born in\nAda,Osk\n")
    with pytest.raises(InputError, match=r"people\.xlsx: the workbook cannot be copied"):
        fill(tmp_path / "people.xlsx", ACCEPTED)
