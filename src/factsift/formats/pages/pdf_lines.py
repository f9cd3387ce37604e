"""The lines of a PDF's pages, each with its place and size, from PDFium."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from statistics import median_high
from typing import Any, NamedTuple

lazy import pypdfium2 as pdfium  # type: ignore[import-untyped]

from factsift.formats.confinement import ParseError
from factsift.formats.pages.superscripts import in_line

# PDFium writes \x02 for a hyphen that ends a line, and no line break after it.
_PIECE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")
_MAY_BE_RAISED = re.compile(r"[\d*∗†‡]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_LOOSE_ACCENT = re.compile(r"([´¨ˆ˜ˇ])([A-Za-zı])")  # TeX draws the accent, and then its letter
_COMBINING = dict(zip("´¨ˆ˜ˇ", "\u0301\u0308\u0302\u0303\u030c", strict=True))
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\ud800-\udfff\ufffd-\uffff]")


class Line(NamedTuple):
    """Lengths are in points, along and across the direction of the writing."""

    text: str
    page: int  # from 1
    left: float
    right: float
    height: float  # of its baseline
    size: float


class _Place(NamedTuple):
    along: float
    height: float
    size: float


def read_pages(content: bytes) -> list[list[Line]]:
    try:
        with pdfium.PdfDocument(content) as document:
            return [_lines_of(document, number) for number in range(len(document))]
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise ParseError("the PDF needs a password", "Save a copy without one") from error
        raise ParseError("the PDF is cut off or damaged", "Download or save it again") from error


def _lines_of(document: Any, number: int) -> list[Line]:
    with closing(document[number]) as page, closing(page.get_textpage()) as text:
        lines: list[Line] = []
        for piece in _Page(text.raw, number + 1).pieces():
            if lines and (whole := _in_one_line(lines[-1], piece)):
                lines[-1] = whole
            else:
                lines.append(piece)
    return [line._replace(text=text) for line in lines if (text := _cleaned(line.text))]


class _Page:
    def __init__(self, handle: Any, number: int) -> None:
        self._handle, self._number, self._raw = handle, number, pdfium.raw
        # One at a time, since only so is a character's place in the text its index on the page.
        code_of, n_characters = self._raw.FPDFText_GetUnicode, self._raw.FPDFText_CountChars(handle)
        self._text = "".join([chr(min(code_of(handle, at), 0x10FFFF)) for at in range(n_characters)])

    def pieces(self) -> Iterator[Line]:
        """PDFium's lines, which may end wherever the baseline shifts."""
        for found in _PIECE.finditer(self._text):
            start, end = found.start(), found.start() + len(found[0].rstrip())
            inked = [at for at in range(start, end, max(1, (end - start) // 4)) if self._text[at] != " "]
            places = [self._place(at) for at in (*inked, end - 1)]
            size = median_high(place.size for place in places)
            height = next(place.height for place in places if place.size == size)
            left, right = sorted((places[0].along, places[-1].along))
            text = self._without_marks(start, found.end(), _Place(left, height, size))
            yield Line(text, self._number, left, right + size / 2, height, size)

    def _without_marks(self, start: int, end: int, line: _Place) -> str:
        kept, done = "", start
        for found in _MAY_BE_RAISED.finditer(self._text, start, end):
            if (first := found.start()) >= done and _is_raised(self._place(first), line):
                after = next((at for at in range(first, end) if not _is_raised(self._place(at), line)), end)
                kept += self._text[done:first]
                if not self._text[after : after + 1].isalpha():  # PDFium may see a space before a mark
                    kept = kept.rstrip()
                kept, done = kept + in_line(self._text[first:after], kept), after
        return kept + self._text[done:end]

    def _place(self, at: int) -> _Place:
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), self._raw.FS_MATRIX()
        self._raw.FPDFText_GetCharOrigin(self._handle, at, x, y)
        self._raw.FPDFText_GetMatrix(self._handle, at, matrix)
        angle = math.atan2(matrix.b, matrix.a)
        cos, sin = math.cos(angle), math.sin(angle)
        size = self._raw.FPDFText_GetFontSize(self._handle, at) * (matrix.d * cos - matrix.c * sin)
        place = _Place(x.value * cos + y.value * sin, y.value * cos - x.value * sin, abs(size) or 1)
        return place if all(map(math.isfinite, place)) else _Place(0, 0, 1)


def _is_raised(place: _Place | Line, line: _Place | Line) -> bool:
    return place.size < 0.9 * line.size and place.height > line.height + 0.15 * line.size


def _in_one_line(first: Line, second: Line) -> Line | None:
    size, gap = max(first.size, second.size), second.left - first.right
    if abs(first.height - second.height) > 0.6 * size or not -size < gap < 2 * size:
        return None
    if _is_raised(second, first) and gap < size / 2:
        text = first.text + in_line(second.text, first.text)
    else:
        is_attached = gap < 0.15 * size and not _is_raised(first, second)
        text = first.text + ("" if is_attached else " ") + second.text
    main = max(first, second, key=lambda line: len(line.text))
    return main._replace(text=text, left=first.left, right=second.right)


def _cleaned(text: str) -> str:
    text = text.replace("\x02", "-")
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
        text = _LOOSE_ACCENT.sub(_with_accent, text)
    return " ".join(_UNPRINTABLE.sub("", text).split())


def _with_accent(found: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFC", found[2].replace("ı", "i") + _COMBINING[found[1]])
    return letter if len(letter) == 1 else found[0]  # an apostrophe, perhaps
