"""The review page and the report, driven in a browser as a person would."""

import csv
import json
import logging
import shutil
import threading

import openpyxl
import pytest
from werkzeug.serving import make_server

import factsift as fs
from factsift.reviewing.server import page_app
from factsift.reviewing.session import Session

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=20_000)
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")

MARKUP = '=1+1 </script><i>R&D</i>, "x" {{ 1 }}'
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]


@pytest.fixture(scope="module")
def browser():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def page(browser):
    """Whatever a test does, the page must raise no error and ask for nothing but its own server."""
    context, problems, own = browser.new_context(), [], ("file:", "blob:", "http://127.0.0.1:")
    context.on("weberror", lambda error: problems.append(error.error))
    context.on("console", lambda message: "net::" in message.text or problems.append(message.text))
    context.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
    yield context.new_page()
    context.close()
    assert problems == []


@pytest.fixture
def serve(page, folder):
    """Open the review page of the run in `folder`, at this view."""
    server = make_server("127.0.0.1", 0, None, threaded=True)
    threading.Thread(target=server.serve_forever, args=[0.01]).start()

    def serve(view="facts"):
        server.app = page_app(Session(folder), "token", server.port)
        page.goto(f"http://127.0.0.1:{server.port}/token/#{view}")
        wait_until_open(page)

    yield serve
    server.shutdown()


def wait_until_open(page):
    expect(page.locator("nav [aria-current]")).to_have_count(1)


def shown(page, selector):
    return page.locator(f"section:not([hidden]) :is({selector})")


def go(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab).press("Enter")
    expect(page.locator("nav [aria-current]")).to_have_text(tab)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def answer(page, keys):
    """In a review, each fact is read before it is answered."""
    for key in keys:
        status = shown(page, "[role=status]").inner_text()
        press(page, key)
        expect(shown(page, "[role=status]")).not_to_have_text(status)


def pressed(page, row):
    return shown(page, "li").nth(row).locator("[aria-pressed=true]")


def download(page, name, tmp_path):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).filter(visible=True).click()
    started.value.save_as(path := tmp_path / started.value.suggested_filename)
    return path


def test_a_changed_verdict_outlasts_calibrate_a_reload_and_a_second_tab(
    page, serve, make_run, people, folder, stored
):
    first, second = make_run(people(2)).facts.select("head", "relation", "tail").rows()
    (folder / "review.csv").write_text(f"head,relation,tail,verdict\n{','.join(first)},yes\n")
    serve()
    expect(pressed(page, 0)).to_have_text("Yes")
    fs.calibrate(folder)
    other = page.context.new_page()
    other.goto(page.url)
    wait_until_open(other)
    press(page, "j", "n")
    expect(pressed(page, 0)).to_have_text("No")
    press(other, "j", "j", "y")
    expect(other.locator("[aria-pressed=true]:visible")).to_have_text(["No", "Yes"])
    assert fs.calibrate(folder).metrics["reviewed_precision"]["2"]["estimate"] == 0.5
    page.reload()
    expect(shown(page, "[aria-pressed=true]")).to_have_text(["No", "Yes"])
    assert stored() == {first: "no", second: "yes"}
    press(page, "z")
    expect(pressed(page, 0)).to_have_text("Yes")
    assert stored() == {first: "yes", second: "yes"}


def test_picks_measure_nothing_and_calibrate_has_the_latest_answers(page, serve, make_run, people, folder):
    results = make_run(people(50))
    serve(f"facts?search=Ada{results.metrics['review']['facts'][0]}")
    press(page, "j", "n")
    expect(shown(page, ".estimate")).to_contain_text("no random sample")
    assert "reviewed_precision" not in fs.calibrate(folder).metrics
    go(page, "Review")
    expect(shown(page, "[role=status]")).to_have_text("Fact 2 of 50")
    answer(page, "y" * 9)
    expect(shown(page, ".estimate")).to_contain_text("About 90% of all 50 are right")
    answer(page, "kn")
    expect(shown(page, ".estimate")).to_contain_text("About 80% of all 50 are right")
    assert fs.calibrate(folder).metrics["reviewed_precision"]["50"]["estimate"] == 0.8
    page.goto((folder / "report.html").as_uri())
    expect(shown(page, ".estimate")).to_contain_text("About 80% of all 50 are right")
    expect(shown(page, "li").first).to_contain_text("probability")
    assert page.get_by_role("button", name="Yes").count() == 0


def test_a_double_click_or_a_held_key_is_one_verdict(page, serve, make_run, people, stored):
    make_run(people(9))
    serve("review")
    status, yes = shown(page, "[role=status]"), shown(page, "[value=yes]")
    yes.hover()
    page.mouse.down(), page.mouse.up()
    expect(status).to_have_text("Fact 2 of 9")
    page.mouse.down(click_count=2), page.mouse.up(click_count=2)
    for place, key in (3, "Enter"), (4, "y"):
        page.keyboard.down(key)
        expect(status).to_have_text(f"Fact {place} of 9")
        page.keyboard.down(key), page.keyboard.up(key)
    answer(page, "n")
    assert list(stored().values()) == ["yes", "yes", "yes", "no"]


def test_a_verdict_that_is_not_saved_is_not_shown(page, serve, make_run, people, stored):
    make_run(people(3))
    serve("review")
    page.route("**/verdicts", lambda route: route.abort())
    press(page, "y")
    expect(page.locator("#message")).to_contain_text("Not saved. factsift review has stopped")
    expect(shown(page, ".status")).to_have_text("Fact 1 of 30 yes · 0 no · 0 unsure")
    assert stored() == {}


def test_a_reload_and_back_lead_to_the_same_place_and_filters(page, serve, make_run, people):
    make_run(people(200))
    serve("review")
    answer(page, "yjj")
    page.reload()
    expect(shown(page, "[role=status]")).to_have_text("Fact 4 of 100")
    go(page, "Facts")
    shown(page, "[name=search]").fill("ada1")
    shown(page, "[name=relation]").select_option("mayor_of")
    shown(page, "li").first.focus()
    press(page, *"j" * 25)
    row, top = page.locator("li:focus").inner_text(), page.evaluate("scrollY")

    def expect_same_place():
        expect(shown(page, "[role=status]")).to_have_text("56 of 200 facts")
        expect(shown(page, "[name=relation]")).to_have_value("mayor_of")
        expect(shown(page, "[name=search]")).to_have_value("ada1")
        assert (page.locator("li:focus").inner_text(), page.evaluate("scrollY")) == (row, top)

    page.reload()
    expect_same_place()
    press(page, "Tab", "Enter")
    expect(shown(page, "h1")).to_have_text(row.split()[1])
    page.go_back()
    expect_same_place()
    page.go_back()
    expect(shown(page, "[role=status]")).to_have_text("111 of 200 facts")
    expect(shown(page, "[name=relation]")).to_have_value("")
    go(page, "Review")
    expect(shown(page, "[role=status]")).to_have_text("Fact 4 of 100")


def test_search_puts_the_entity_first_and_needs_no_special_letter(page, make_run, fact, folder):
    names = ["Łódź", "Tromsø", "Gießen", "O’Hare", "Paris Mill", "Paris"]
    others = [fact("Bo", "saw", "Osk", f"Bo saw Osk {where}.") for where in ("parish", "near Paris")]
    make_run([*others, *(fact("Ada", "born_in", name) for name in names)])
    page.goto((folder / "report.html").as_uri())
    for typed, name in zip(["lodz", "TROMSO", "giessen", "o'hare"], names, strict=False):
        shown(page, "[name=search]").fill(typed)
        expect(shown(page, "h3 .tail")).to_have_text([name])
    shown(page, "[name=search]").fill("Paris")
    expect(shown(page, ".rank")).to_have_text(["8", "7", "2", "1"])
    expect(shown(page, ".entities a")).to_have_text(["Paris", "Paris Mill"])


def test_doubts_that_look_wrong_are_apart_from_those_that_are_not_stated(page, serve, make_run, fact):
    rare = [fact(f"Cy{at}", "taught", f"Di{at}", score=0.001) for at in range(3)]
    weak = [fact(head, "born_in", "Brin", score=0.01) for head in ("Bo", "Flo")]
    weak.insert(1, fact("Brin", "born_in", "Ed", score=0.7, stated=0.1))
    sound = [fact(f"Gil{at}", "born_in", "Brin", score=0.8) for at in range(20)]
    others = [fact(head, "born_in", "Osk", conflict="Brin") for head in ("Bo", "Gil1")]
    others += [fact("Ed", "born_in", "Brin", stated=0.9), fact("Flo", "taught", "Brin", stated=0.9)]
    make_run(others, [*rare, *weak, *sound])
    serve("doubts")
    expect(shown(page, ".lead")).to_contain_text("These look wrong", use_inner_text=True)
    expect(shown(page, "h3")).to_have_text(["Bo born_in Brin", "Brin born_in Ed"])
    expect(shown(page, ".remark").first).to_contain_text("The text rather says: Bo born_in Osk")
    shown(page, "[name=show]").select_option(label="Not stated (1)")
    expect(shown(page, "h3")).to_have_text(["Flo born_in Brin"])
    expect(shown(page, ".lead")).to_contain_text("does not mention 20 others")


def test_a_probability_allows_for_the_relation(page, serve, make_run, people, drawn, folder):
    results = make_run(people(80))
    fs.calibrate(folder, [(*fact, "yes" if fact[1] == "born_in" else "no") for fact in drawn(results)[:40]])
    serve()
    good, bad, lower_but_good = (
        int(text.split()[-1].rstrip("%")) for text in shown(page, ".gauge:last-child").all_inner_texts()[:3]
    )
    assert min(good, lower_but_good) > 70 > 30 > bad


def test_a_graph_has_labels_and_counts_and_settings_have_plain_words(page, make_run, fact, folder):
    iri = "http://example.org/".__add__
    named = fact("Ada", iri("birthPlace"), "Osk") | {"head": iri("Q1"), "tail_name": iri("Upper_Osk")}
    labelled = fact("Bo", iri("P26"), "Cy")
    relations = make_run([named, labelled]).metrics["relations"]
    relations = [row | {"label": "spouse"} if row["relation"] == iri("P26") else row for row in relations]
    records = {"counts": {"pairs": 3}, "dropped": {"odd": 1}, "examples": {"odd": [iri("seeAlso")]}}
    make_run([named, labelled], relations=relations, settings={"na_ratio": 6.0, "epochs": None}, **records)
    page.goto((folder / "report.html").as_uri())
    expect(shown(page, "h3")).to_have_text(["Ada birth place Upper Osk", "Bo spouse Cy"])
    for tab, words in [
        ("Facts", "birth place (1)"),
        ("Relations", "spouse Its known facts are found well."),
        ("Counts", "Pairs of entities that were considered"),
        ("Settings", "Unrelated pairs for each known fact"),
    ]:
        go(page, tab)
        section = page.locator("section:not([hidden])")
        expect(section).to_contain_text(words)
        assert not any(raw in section.text_content() for raw in ("example.org", "na_ratio", "None"))


def test_on_a_small_screen_the_fact_stays_in_view_and_the_keyboard_keeps_its_place(
    page, serve, make_run, fact
):
    make_run(
        [fact(head, "born_in", "Osk", f"{head} {'went on and ' * 80}on to Osk.") for head in ("Ada", "Bo")]
    )
    page.set_viewport_size({"width": 340, "height": 560})
    serve("review")
    shown(page, "[value=yes]").focus()
    page.evaluate("scrollTo(0, 400)")
    for part in ".claim", "[value=yes]":
        expect(shown(page, part)).to_be_in_viewport(ratio=1)
    answer(page, ["Enter"])
    expect(shown(page, "[value=yes]")).to_be_focused()
    assert page.evaluate("scrollY") == 0
    answer(page, ["Enter"])
    expect(shown(page, ".finished h2")).to_be_focused()
    answer(page, "z")
    expect(shown(page, ".claim")).to_be_focused()
    for tab in "Doubts", "Verdicts", "Relations", "Counts", "Settings", "Facts":
        go(page, tab)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, tab
    shown(page, "[name=show]").select_option("open")
    shown(page, "li").focus()
    press(page, "n")
    expect(pressed(page, 0)).to_have_text("No")
    press(page, "c", "Escape")
    expect(shown(page, "li")).to_be_focused()


def test_text_stays_text_in_the_page_and_in_every_download(page, serve, make_run, fact, folder, tmp_path):
    odd = fact(MARKUP, MARKUP, "Åda", f"🏠 Åda & {MARKUP}", conflict=MARKUP, unit=MARKUP, page=3)
    odd["evidence"][0] |= {"document": MARKUP, "words": [{"start": 6, "end": 7, "weight": 0.5}]}
    records = {"dropped": {MARKUP: 1}, "examples": {MARKUP: [MARKUP]}, "settings": {MARKUP: MARKUP}}
    make_run([odd, fact("Bo", "saw", "Osk")], system=MARKUP, notice=MARKUP, **records)
    serve("facts?search=ada")
    press(page, "j", "y")
    expect(page.locator("#message")).to_contain_text(MARKUP)
    assert shown(page, "mark, .shaded").all_inner_texts() == ["Åda", "&", MARKUP]
    expect(shown(page, "li")).to_contain_text(f"{MARKUP}, page 3")
    expect(shown(page, ".remark")).to_have_text(f"Your knowledge base has {MARKUP} instead.")
    assert page.locator("i").count() == 0
    for path in download(page, "CSV", tmp_path), folder / "accepted.csv":
        (row,) = csv.DictReader(path.read_text("utf-8-sig").splitlines())
        assert (row["head"], row["document"], row["verdict"]) == (f"'{MARKUP}", f"'{MARKUP}", "yes")
    titles, row = openpyxl.load_workbook(download(page, ".xlsx", tmp_path)).active
    cells = {title.value: (cell.value, cell.data_type) for title, cell in zip(titles, row, strict=True)}
    assert (cells["head"], cells["score"]) == ((MARKUP, "s"), (0.99, "n"))
    page.goto((folder / "report.html").as_uri())
    expect(shown(page, "h3 .head").first).to_have_text(MARKUP)
    assert page.locator("i").count() == 0


def test_the_check_a_later_run_and_a_passage_are_shown_and_so_is_an_empty_list(page, serve, make_run, fact):
    make_run([])
    serve()
    expect(shown(page, ".empty")).to_contain_text("No new fact was found")
    old, new = fact("Ada", "saw", "Osk", stated=0.97, first_run=1), fact("Bo", "saw", "Osk", first_run=2)
    whole = new["evidence"][0] | {"group": 0}
    new["evidence"] = [
        whole | {"text": "Bo left.", "tail_start": None, "tail_end": None},
        whole
        | {"text": "Osk lay ahead.", "head_start": None, "head_end": None, "tail_start": 0, "tail_end": 3},
    ]
    make_run([old, new], run_number=2)
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    page.get_by_role("button", name="Show it").click()
    expect(shown(page, ".figures")).to_contain_text(["stated 97%", "unchecked"])
    page.get_by_role("link", name="1 new in this run").click()
    expect(shown(page, "h3")).to_have_text(["Bo saw Osknew this run"])
    expect(shown(page, "blockquote p")).to_have_text("Bo left. … Osk lay ahead.")
    expect(shown(page, "mark")).to_have_text(["Bo", "Osk"])


def test_from_an_entity_to_a_correction_and_the_filled_in_sheet(page, serve, folder, stored, tmp_path):
    texts = [f"It rained. Ada{n} was born in Osk{n}. Ada{n} left Brin." for n in range(30)]
    (tmp_path / "texts.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
    rows = "".join(f"Ada{n},Osk{n},Brin\n" for n in range(1, 30))
    (tmp_path / "people.csv").write_text(f"Name,Born in,Left\nAda0,,Far\nOsk0,,\n{rows}")
    options = {"head_column": "Name", "system": "mintz", "top": 200}
    result = fs.run(tmp_path / "texts.jsonl", tmp_path / "people.csv", out=folder, **options)
    assert ("Ada0", "Born in", "Osk0") in result.facts.select("head", "relation", "tail").rows()
    serve("entity?id=Ada0&show=known")
    expect(shown(page, "h3")).to_have_text(["Ada0 Left Farknown"])
    shown(page, "[name=show]").select_option("new")
    shown(page, "li").filter(has_text="Ada0 Born in Osk0").focus()
    press(page, "t")
    expect(page.locator("li:focus blockquote p")).to_have_text(texts[0])
    press(page, "c")
    page.get_by_role("dialog").get_by_label("Relation").select_option("Left")
    page.get_by_label("The other way round").check()
    page.get_by_role("button", name="Accept this instead").click()
    expect(page.locator("li:focus .outcome")).to_have_text("Corrected to: Osk0 Left Ada0")
    assert stored() == {("Ada0", "Born in", "Osk0"): "no", ("Osk0", "Left", "Ada0"): "yes"}
    go(page, "Verdicts")
    sheet = openpyxl.load_workbook(download(page, "people-filled.xlsx", tmp_path)).active
    assert [cell.value for cell in sheet[3]] == ["Osk0", None, "Ada0"]
