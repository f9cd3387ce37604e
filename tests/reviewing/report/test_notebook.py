import polars as pl
import pytest

from factsift.reviewing.report.rendering import facts_html

MARKUP = '<i>R&D</i> "x" {{ 1 }}'


def write(path, text, spans, n=1):
    places = dict(zip(("head_start", "head_end", "tail_start", "tail_end"), spans, strict=True))
    names = dict.fromkeys(("head_name", "relation", "tail_name"), MARKUP)
    facts = pl.DataFrame([names | {"score": 0.875, "evidence": [{"text": text, **places}]}] * n)
    path.write_text(facts_html(facts), "utf-8")


@pytest.mark.parametrize(
    ("text", "spans", "marks"),
    [
        ("🏠 Øsk & <Åda>", (9, 12, 2, 5), [("tail", "Øsk"), ("head", "Åda")]),
        ("Bank of Osk", (8, 11, 0, 11), [("tail", "Bank of "), ("head", "Osk")]),
    ],
)
def test_both_names_are_marked_and_text_stays_text(written, text, spans, marks):
    page = written(write, text, spans)
    assert [(mark["class"], mark["text"]) for mark in page.find("mark")] == marks
    assert [cell["text"] for cell in page.find("td")] == [MARKUP, MARKUP, MARKUP, "0.875", text]


def test_the_check_a_unit_and_a_passage_of_two_sentences_are_shown(written, fact):
    first = fact("Ada", "height", "1.8", unit="m", stated=0.98, score=0.5)
    spans = {"head_start": None, "head_end": None, "tail_start": 0, "tail_end": 3}
    own = first["evidence"][0] | {"group": 0}
    first["evidence"] = [
        own | {"tail_start": None, "tail_end": None},
        own | {"text": "1.8 is tall.", **spans},
        own | {"group": 1},
    ]
    html = facts_html(pl.DataFrame([first, first | {"stated": None}]))
    cells = [cell["text"] for cell in written(lambda path: path.write_text(html, "utf-8")).find("td")]
    assert cells[2:6] == ["1.8 m", "0.500", "0.980", "Ada is known in 1.8. … 1.8 is tall."]
    assert cells[10] == "unchecked"


def test_a_long_table_says_that_it_is_cut(written):
    page = written(write, "Ada, Osk", (0, 3, 5, 8), n=1200)
    assert "1,200 new facts, of which these are the first 20" in page.text
    assert len(page.find("tr")) == 21
