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


def test_a_long_table_says_that_it_is_cut(written):
    page = written(write, "Ada, Osk", (0, 3, 5, 8), n=1200)
    assert "1,200 new facts, of which these are the first 20" in page.text
    assert len(page.find("tr")) == 21
