"""HTML, Word and PDF give the text that a reader sees."""

import gzip
import io
import sys
import zipfile

import docx
import pytest

from factsift.core.errors import InputError
from factsift.core.records import page_at
from factsift.core.tally import Tally
from factsift.core.work.result_cache import ResultCache
from factsift.formats import confinement
from factsift.formats.corpora.shards import Reading
from factsift.formats.corpora.tasks import CorpusTasks
from factsift.formats.pages.hyphens import Hyphens
from factsift.formats.pages.superscripts import in_line

FULL = "The poet Ada Quill, who wrote of little else than the river and"


@pytest.fixture
def read(tmp_path):
    def read(name, content, tally=None, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        tally = tally or Tally()
        plan = CorpusTasks(tmp_path, Reading(**options), tally)
        next(plan.opening())
        (document,) = (own for task in plan.tasks(ResultCache(None)) for own in task.make().documents(tally))
        return document

    return read


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<nav><ul><li><span>Home</nav>Ada left.", "Ada left."),
        ("<p hidden>No.<article>Ada left.</article>", "Ada left."),
        ("<body hidden><div style=display:none>No.</div><dialog>No.</dialog>Ada left.", "Ada left."),
        ("<div hidden=UNTIL-FOUND>Ada left.</div>", "Ada left."),
        ("<my-name>Ada</my-name> <o:p>left</o:p> <marquee>Ulm</marquee>.", "Ada left Ulm."),
        ('Ada <span style="color: red; display : none">Quill, Ada</span>left.', "Ada left."),
        ("<b>Ada<p>left</b> Ulm.", "Ada\n\nleft Ulm."),
        (
            "Ada<sup><a href=#n>[2]</a></sup> left Ulm<sup>3,4</sup> on the 2<sup>nd</sup>.",
            "Ada left Ulm on the 2nd.",
        ),
        ('<script src="a.js"/><iframe src="b"/>Ada left.', "Ada left."),
        ("<pre>Ada left.\n\nBo stayed.</pre>So\nit was.", "Ada left.\n\nBo stayed.\n\nSo it was."),
        ("<div>" * 3_000 + "Ada left.", "Ada left."),
    ],
    ids=range(11),
)
def test_html_as_a_browser_shows_it(read, body, text):
    assert read("a.html", body).text == text


@pytest.mark.parametrize(
    ("head", "text", "encoding"),
    [
        ("<meta charset=latin1>", "Zoë’s", "cp1252"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=koi8-r">', "Ада", "koi8-r"),
        ("<meta charset=Shift_JIS>", "杉川①", "cp932"),
        ("<meta charset=iso-2022-jp>", "杉川", "iso-2022-jp"),
        ("<meta charset=latin1>", "Zoë", "utf-8"),
        ("<meta charset=utf-8>", "Zoë", "utf-16"),
    ],
)
def test_the_declared_charset(read, head, text, encoding):
    assert read("a.html", f"{head}<p>{text}".encode(encoding)).text == text


def test_a_page_is_never_garbled(read):
    with pytest.raises(InputError, match=r"a\.html, line 1: the encoding.*--encoding"):
        read("a.html", "<p>Zoë".encode("cp1252"))
    assert read("a.html", "<p>Zoë".encode("cp1252"), encoding="cp1252").text == "Zoë"


@pytest.mark.parametrize(
    ("before", "raised", "left"),
    [
        *(("Ulm", mark, "") for mark in ("1", "12–14", "[citation needed]", "†", "a", "TM")),
        ("in 1901", "2", ""),
        ("the 1930s", "60", ""),
        ("Ulm", "1 ", " "),
        ("12 km", "2", "2"),
        ("10", "6", "⁶"),
        ("Ca", "2+", "2+"),
        ("with ", "14", "14"),
        ("XIX", "e", "e"),
    ],
)
def test_a_footnote_mark_goes_and_other_raised_text_stays(before, raised, left):
    assert in_line(raised, before) == left


def word(body):
    docx.Document().save(blank := io.BytesIO())
    with zipfile.ZipFile(blank) as old, zipfile.ZipFile(file := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<w:body>", b"<w:body>" + body.encode()))
    return file.getvalue()


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def test_word(read):
    box = f"<w:txbxContent><w:p>{run('Aside')}</w:p></w:txbxContent>"
    parts = [
        '<w:pPr><w:tabs><w:tab w:pos="1"/></w:tabs></w:pPr>',
        f"<w:fldSimple>{run('Ada Q')}</w:fldSimple><w:smartTag>{run('uill')}</w:smartTag>",
        run("1", '<w:vertAlign w:val="superscript"/>') + run("2", '<w:vertAlign w:val="superscript"/>'),
        f"<w:r><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:r>",
        f"<w:moveFrom>{run(' never')}</w:moveFrom>{run(' hardly', '<w:vanish/>')}",
        f"<w:ins>{run(' left')}</w:ins><w:r><w:tab/><w:t>Stoke</w:t><w:noBreakHyphen/><w:t>Ash.</w:t></w:r>",
    ]
    cells = "".join(f"<w:tc><w:p>{run(cell)}</w:p></w:tc>" for cell in ("Bo", "", "Ulm"))
    body = f"<w:p>{''.join(parts)}</w:p><w:sdt><w:tbl><w:tr>{cells}</w:tr></w:tbl></w:sdt>"
    assert read("a.docx", word(body)).text == "Ada Quill left Stoke-Ash.\n\nAside\n\nBo | Ulm"


def test_the_file_beside_an_open_document_is_left_out(read, tmp_path):
    (tmp_path / "~$a.docx").write_bytes(b"\x03Ada\0")
    assert read("a.docx", word(f"<w:p>{run('Ada left.')}</w:p>")).text == "Ada left."


def test_a_pdf_sentence_goes_on_past_footnotes_and_running_heads(read, pdf):
    def page(number, *body):
        return [(72, 760, 9, f"The Lowmere Review, {number + 40}"), *body, (300, 40, 9, f"- {number} -")]

    first = page(
        1, (72, 700, 16, "Lives"), (72, 670, 12, FULL), (72, 656, 12, f"{FULL} Low-"), (72, 90, 9, "A note.")
    )
    second = page(2, (72, 700, 12, "mere left."), (72, 660, 12, "Bo stayed."))
    document = read("a.pdf.gz", gzip.compress(pdf(first, second, [])), tally := Tally())
    assert document.text == f"Lives\n\n{FULL} {FULL} Lowmere left.\n\nA note.\n\nBo stayed."
    assert [
        page_at(document.pages, document.text.index(word)) for word in ("Low", "mere", "A note", "Bo")
    ] == [
        1,
        2,
        1,
        2,
    ]
    assert tally.dropped == {"PDF pages that are blank or scanned": 1, "running heads and page numbers": 4}


def test_a_pdf_with_columns_and_a_footnote_mark(read, pdf):
    left = [(40, 700, 8, FULL), (40, 690, 8, f"{FULL} Bo")]
    right = [
        (320, 700, 8, "Rusk left Ulm"),
        (368.5, 703, 5, "12"),
        (320, 690, 8, "in"),
        (320, 680, 8, "1901"),
    ]
    assert (
        " ".join(read("a", pdf(left + right)).text.split(" ")) == f"{FULL} {FULL} Bo Rusk left Ulm in\n1901"
    )


def test_a_narrow_column_beside_a_picture_is_wrapped_too(read, pdf):
    wide = [(72, 700 - 14 * at, 12, FULL) for at in range(3)]
    narrow = [(72, 600, 12, "It was there that the poet Ada"), (72, 586, 12, "Quill was born in Lowmere.")]
    assert read("a.pdf", pdf(wide + narrow)).text.endswith("poet Ada Quill was born in Lowmere.")


@pytest.mark.parametrize(
    ("line", "following", "elsewhere", "whole"),
    [
        ("Low-", "mere", [], "Lowmere"),
        ("LOW-", "MERE", [], "LOWMERE"),
        ("Stoke-", "Ashby", [], "Stoke-Ashby"),
        ("Stoke-", "on-Ash", [], "Stoke-on-Ash"),
        ("Bo Ki-", "ran", ["Ki-ran"], "Bo Ki-ran"),
        ("Mc-", "Quill", ["McQuill"], "McQuill"),
        ("1901–", "02", [], "1901–02"),
        ("Bo Ki-", "ran", ["well-", "known, well-known"], "Bo Ki-ran"),  # the document breaks no words
    ],
)
def test_hyphens_at_line_ends(line, following, elsewhere, whole):
    assert Hyphens([line, following, *elsewhere]).joined(line, following) + following == whole


def test_a_scan_is_named(read, pdf):
    with pytest.raises(InputError, match=r"a\.pdf is a scan.*OCR"):
        read("a.pdf", pdf([], []))
    assert read("b.txt", "Ada left.", tally := Tally()).id == "b.txt"
    assert tally.examples == {"PDFs that are scans and have no text": ["a.pdf"]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.pdf", b"%PDF-1.4\n1 0 obj", "PDF is cut off"),
        ("a.pdf", b"<html>Log in first", "PDF is cut off or damaged"),
        ("a.docx", b"PK\x03\x04", "damaged Word file"),
        ("a.docx", b"\xd0\xcf\x11\xe0", "password"),
    ],
)
def test_a_bad_file_gets_its_cause(read, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(name, content)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has both caps")
@pytest.mark.parametrize(
    ("caps", "page"),
    [
        ({"MAX_MEMORY": 100_000_000}, "".join(f"<p><b id={n}>Ada</p>" for n in range(2_000))),
        ({"FREE_SECONDS": 0.01}, "<div>" * 50_000),
    ],
    ids=["memory", "time"],
)
def test_a_costly_page_is_refused_and_the_next_is_read(read, monkeypatch, caps, page):
    with monkeypatch.context() as patch:
        for name, value in caps.items():
            patch.setattr(confinement, name, value)
        with pytest.raises(InputError, match=r"a\.html: reading it takes more than"):
            read("a.html", page)
    assert read("a.html", "<p>Ada left.").text == "Ada left."
