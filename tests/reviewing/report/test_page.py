"""The report, driven in a browser as a person would."""

import csv
import shutil

import polars as pl
import pytest

import factsift as fs
from factsift.reviewing.report.page import write_report
from factsift.reviewing.sampling import draw_review
from factsift.reviewing.verdicts import write_sheet

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")

MARKUP = '=1+1 </script><i>R&D</i>, "x" {{ 1 }}'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(browser):
    """Whatever a test does, the page must raise no error and ask for nothing but itself."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
    yield page
    page.close()
    assert problems == []


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("run")


@pytest.fixture(scope="module")
def result(toy_text, out):
    return fs.run(
        toy_text["corpus"],
        toy_text["kb"],
        entities=toy_text["names"],
        system="pcnn+att",
        config={"hidden_width": 32},
        top=250,
        out=out,
    )


@pytest.fixture
def show(page, result, tmp_path):
    """Open the report of another run, which found these facts."""

    def show(facts, **changes):
        review = draw_review(facts, result.doubts, 0) | {"file": "review.csv"}
        metrics = result.metrics | {"new_facts": len(facts), "review": review} | changes
        write_report(tmp_path / "report.html", facts, result.doubts, metrics)
        page.goto((tmp_path / "report.html").as_uri())
        return review

    return show


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def go(page, name, section):
    page.get_by_role("link", name=name).first.press("Enter")
    expect(page.locator(section)).to_be_visible()


def save(page, path):
    with page.expect_download() as download:
        page.keyboard.press("s")
    assert download.value.suggested_filename == "review.csv"
    download.value.save_as(path)
    return path


def test_filter_review_reload_save_and_calibrate(page, result, out, toy_text, tmp_path):
    page.goto((out / "report.html").as_uri())
    status, facts = page.locator("#facts [role=status]"), result.facts
    expect(status).to_have_text("250 facts")
    assert "probability" not in page.inner_text("main")
    page.select_option("#facts select", "born_in")
    born = facts.filter(relation="born_in")
    expect(status).to_have_text(f"{len(born)} of 250 facts")
    page.fill("#facts [name=score]", "0.5")
    expect(status).to_have_text(f"{(born['score'] >= 0.5).sum()} of 250 facts")
    page.get_by_role("heading", level=1).click()
    press(page, "/")
    page.keyboard.type(born["head"][0].upper() + " sunny")
    expect(status).to_have_text("0 of 250 facts")
    press(page, ["Backspace"] * 6)
    expect(page.locator("#facts h3").first).to_have_text(" ".join(born.row(0)[:3]))
    assert save_is_hidden(page), "typing is no verdict"

    go(page, "Review", "#review")
    assert save(page, tmp_path / "blank.csv").read_bytes() == (out / "review.csv").read_bytes()
    drawn = [tuple(row[1:4]) for row in csv.reader((out / "review.csv").read_text().splitlines()[1:])]
    answers = ["unsure"] + ["yes" if fact in toy_text["hidden"] else "no" for fact in drawn[1:40]]
    press(page, ["y", "ArrowLeft", *(answer[0] for answer in answers[:20])])
    page.reload()
    expect(page.locator("#review [role=status]")).to_have_text("Fact 21 of 100")
    expect(page.locator("#review .subject h3")).to_have_text(" ".join(drawn[20]))
    press(page, [answer[0] for answer in answers[20:]])
    go(page, "Doubts", "#doubts")
    go(page, "Check 100 random ones", "#audit")
    press(page, "yyyn")

    saved = save(page, tmp_path / "saved.csv")
    assert pl.read_csv(saved)["verdict"].to_list()[:100] == answers + [None] * 60
    metrics = fs.calibrate(out, saved).metrics
    assert (metrics["reviewed"]["facts"]["yes"], metrics["unstated"]["estimate"]) == (
        answers.count("yes"),
        0.25,
    )
    page.goto((out / "report.html").as_uri())
    estimate = metrics["reviewed_precision"]["100"]["estimate"]
    expect(page.locator("#facts .share").first).to_contain_text(f"Top 100 {estimate:.0%}")
    expect(page.locator("#facts li").first).to_contain_text("probability")
    expect(page.locator("nav .save")).to_have_text("Save 44 verdicts")


def save_is_hidden(page):
    return page.locator("nav .save").is_hidden()


def test_a_later_run_in_the_same_place_starts_with_no_verdict(page, show, result):
    show(result.facts)
    press(page, "jjn")
    expect(page.locator("#facts li").nth(1).locator("[aria-pressed=true]")).to_have_text("No")
    show(result.facts.with_columns(pl.col("score") / 2))
    assert save_is_hidden(page)
    show(result.facts)
    expect(page.locator("nav .save")).to_have_text("Save 1 verdict")


def test_text_stays_text_and_marks_count_code_points(page, show, result, tmp_path):
    spans = {"head_start": 9, "head_end": 12, "tail_start": 2, "tail_end": 5}
    words = [{"start": 6, "end": 7, "weight": 0.5}]
    evidence = {
        "text": f"🏠 Øsk & <Åda>\n {MARKUP}",
        "score": 0.5,
        "document": MARKUP,
        "words": words,
        **spans,
    }
    names = dict.fromkeys(("head", "relation", "tail", "head_name", "tail_name"), MARKUP)
    facts = pl.DataFrame([names | {"score": 0.5, "evidence": [evidence], "new_entity": "tail"}])
    rare = result.metrics["relations"][0] | {"relation": MARKUP, "too_few": True, "matched": 3}
    odd = {"dropped": {MARKUP: 1}, "examples": {MARKUP: [MARKUP]}, "settings": {MARKUP: MARKUP}}
    review = show(facts, system=MARKUP, notice=MARKUP, relations=[rare], **odd)
    assert page.locator("i").count() == 0
    assert page.locator("#facts h3 > *").all_inner_texts() == [MARKUP, MARKUP, MARKUP, "new"]
    assert page.locator("#facts :is(mark, .shaded)").all_inner_texts() == ["Øsk", "&", "Åda"]
    expect(page.locator("#facts .notice")).to_contain_text(f"to learn well: {MARKUP} (3)")
    write_sheet(facts, review["facts"], tmp_path / "review.csv")
    assert save(page, tmp_path / "saved.csv").read_bytes() == (tmp_path / "review.csv").read_bytes()
    assert pl.read_csv(tmp_path / "saved.csv")["head"][0] == "'" + MARKUP


def test_every_view_fits_a_narrow_screen_even_with_no_new_fact(page, show, result):
    page.set_viewport_size({"width": 340, "height": 700})
    for facts in result.facts, result.facts.clear():
        show(facts)
        for name in "Review", "Doubts", "Quality", "Counts", "Settings", "Facts":
            go(page, name, f"#{name.lower()}")
            assert page.evaluate("document.documentElement.scrollWidth") <= 340, name
    expect(page.locator("#facts")).to_contain_text("No new fact was found")
    go(page, "Quality", "#quality")
    expect(page.locator(".relations article").first).to_contain_text(
        f"{result.metrics['relations'][0]['auc']:.2f}"
    )


def test_a_long_list_is_drawn_only_as_far_as_it_is_read(page, show, result):
    facts = pl.concat([result.facts] * 20).with_columns(head=pl.format("e{}e", pl.row_index()))
    show(facts)
    rows = page.locator("#facts li")
    expect(rows).to_have_count(40)
    rows.last.scroll_into_view_if_needed()
    expect(rows).to_have_count(80)
    page.fill("#facts [name=search]", "e4999e")
    expect(rows.locator(".rank")).to_have_text(["5000"])
