import numpy as np
import polars as pl
import pytest

from factsift.evaluation.ranking import rank_metrics
from factsift.report.page import write_report

MARKUP = '<i>R&D</i> "x" {{ 1 }}'


def evidence(text="Ada was born in Osk.", spans=(0, 3, 16, 19), document="d1"):
    places = dict(zip(("head_start", "head_end", "tail_start", "tail_end"), spans, strict=True))
    return {"text": text, "score": 0.75, "document": document, "start": 0, **places}


def facts(*sentences, n=1, name="Ada"):
    names = dict.fromkeys(("head", "relation", "tail", "head_name", "tail_name"), name)
    return pl.DataFrame([names | {"score": 0.875, "evidence": list(sentences)}] * n)


def metrics(**changes):
    dev = rank_metrics(np.array([0.9, 0.8, 0.7], np.float32), np.array([True, False, True]), 2)
    return {
        "system": "sift",
        "seconds": 1.5,
        "counts": {"sentences read": 12345},
        "dropped": {"sentences too long": 2, "repeated sentences": 1},
        "examples": {"sentences too long": ["On and on"]},
        "dev": dev.as_dict(),
        "curve": vars(dev.curve),
        "relations": [
            {"relation": "born_in", "facts": 9, "matched": 2, "auc": None, "new": 1, "too_few": True}
        ],
        "new_facts": 1,
        "settings": {"epochs": 6},
    } | changes


@pytest.mark.parametrize(
    ("text", "spans", "marks"),
    [
        ("Ada was born in Osk.", (0, 3, 16, 19), [("head", "Ada"), ("tail", "Osk")]),
        ("🏠 Øsk & Åda", (8, 11, 2, 5), [("tail", "Øsk"), ("head", "Åda")]),
        ("Bank of Osk", (8, 11, 0, 11), [("tail", "Bank of "), ("head", "Osk")]),
    ],
)
def test_both_names_are_marked_and_the_sentence_stays_whole(written, text, spans, marks):
    page = written(write_report, facts(evidence(text, spans)), metrics())
    assert [(mark["class"], mark["text"]) for mark in page.find("mark")] == marks
    assert text in [paragraph["text"] for paragraph in page.find("p")]


def test_figures_counts_and_settings_are_shown(written):
    page = written(write_report, facts(evidence(), evidence()), metrics(), notice="All invented.")
    rows = [" ".join(row["text"].split()) for row in page.find("tr")]
    assert "born_intoo few examples 9 2 – 1" in rows
    assert "sentences too long On and on 2" in rows
    for shown in ("All invented.", "1 new fact ", "1 more sentence", "AUC 0.833", "12,345", "epochs6"):
        assert shown in page.text
    assert "counts as an error" in page.text
    assert "F1 at the threshold" not in page.text
    assert len(page.find("polyline")) == 1


def test_only_the_top_facts_are_listed(written):
    page = written(write_report, facts(evidence(), n=250), metrics(new_facts=250))
    ranks = [span["text"] for span in page.find("span") if span["class"] == "rank"]
    assert ranks == [str(rank) for rank in range(1, 201)]
    assert "top 200" in page.text


def test_a_run_that_found_nothing_says_so(written):
    nothing = metrics(new_facts=0, dropped={}, curve={"recall": [], "precision": [], "threshold": []})
    page = written(write_report, facts(evidence()).clear(), nothing)
    assert "No new fact was found" in page.text
    assert "Nothing was dropped" in page.text


def test_a_fact_without_evidence_is_still_listed(written):
    page = written(write_report, facts(), metrics())
    assert (len(page.find("li")), page.find("blockquote")) == (1, [])


def test_text_that_looks_like_markup_stays_text(written):
    odd = metrics(system=MARKUP, dropped={MARKUP: 1}, examples={MARKUP: [MARKUP]}, settings={MARKUP: MARKUP})
    page = written(
        write_report, facts(evidence(MARKUP, (0, 2, 4, 9), MARKUP), name=MARKUP), odd, notice=MARKUP
    )
    assert not page.find("i")
    assert {name["text"] for name in page.find("bdi")} == {MARKUP}
    assert page.find("h3")[0]["title"] == f"{MARKUP}, {MARKUP}, {MARKUP}"


def test_the_page_needs_no_other_file_and_no_script(written):
    page = written(write_report, facts(evidence()), metrics())
    links = {element[key] for element in page.elements for key in ("href", "src") if key in element}
    assert links == {f"#{section['id']}" for section in page.find("section")}
    assert not page.find("script")
