"""The text of a PDF as paragraphs, which go on across columns and pages."""

import re
from itertools import pairwise
from statistics import median, mode
from typing import NamedTuple

from factsift.formats.pages.hyphens import Hyphens
from factsift.formats.pages.pdf_lines import Line, read_pages
from factsift.formats.pages.running_heads import without_running_heads

_MAX_PASSED = 12  # the blocks, such as footnotes and captions, that may lie within a paragraph
_NARROWEST = 25  # the characters in a line of a column, as against those in a list
_UNSPACED = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_FINISHED = re.compile(r"[.!?:。！？][\"'”’)\]]*$")
_BULLET = re.compile(r"[•◦▪‣\uf000-\uf0ff]")
_CAPTION = re.compile(r"(Fig|Tab|Abb|Рис|Табл)\w*\.? ?\d+[.:] ")

Block = list[Line]


class PdfText(NamedTuple):
    text: str
    pages: list[tuple[int, int]]  # each offset at which the text turns to another page, and that page
    empty_pages: list[int]
    n_running: int  # the lines that were left out


def pdf_text(content: bytes) -> PdfText:
    pages = read_pages(content)
    lines = [line for page in without_running_heads(pages) for line in page]
    empty = [number for number, page in enumerate(pages, 1) if not page]
    parts, turns, size = [], [(0, 0)], 0
    if lines:
        layout = _Layout(lines)
        for page, text in (piece for paragraph in layout.paragraphs() for piece in layout.written(paragraph)):
            if page != turns[-1][1]:
                turns.append((size, page))
            parts.append(text)
            size += len(text)
    return PdfText("".join(parts).rstrip(), turns[1:], empty, sum(map(len, pages)) - len(lines))


class _Layout:
    """What is usual in a document tells where its paragraphs end."""

    def __init__(self, lines: list[Line]) -> None:
        self._lines, self._hyphens = lines, Hyphens([line.text for line in lines])
        steps: dict[int, list[float]] = {}
        for line, below in pairwise(lines):
            if _is_below(line, below):
                steps.setdefault(round(line.size), []).append(round(_step(line, below), 1))
        self._steps = {size: mode(sorted(own)) for size, own in steps.items()}
        by_length = sorted(lines, key=lambda line: -len(line.text))[: (len(lines) + 1) // 2]
        self._body_size = median(line.size for line in by_length)
        full_width = median(map(_width, by_length))
        self._letter_width = median(map(_letter_width, by_length))
        self._blocks, self._full = self._find_blocks(), set[Line]()
        for block in self._blocks:
            widest = max(block, key=_width)
            is_wrapped = len(block) > 1 and len(widest.text) >= _NARROWEST
            room = min(full_width, _width(widest)) if is_wrapped else full_width
            self._full.update(line for line in block if _width(line) > 0.7 * room)

    def paragraphs(self) -> list[Block]:
        """What interrupts a paragraph comes after it."""
        waiting, paragraphs = [list(block) for block in reversed(self._blocks)], []
        while waiting:
            paragraphs.append(paragraph := waiting.pop())
            while (at := self._continuation(paragraph[-1], waiting[: -_MAX_PASSED - 2 : -1])) is not None:
                paragraph += waiting.pop(-1 - at)
        return paragraphs

    def written(self, paragraph: Block) -> list[tuple[int, str]]:
        """Each line's page, and its text with what joins it to the next."""
        joined = [(line.page, self._joined(line, following)) for line, following in pairwise(paragraph)]
        return [*joined, (paragraph[-1].page, paragraph[-1].text + "\n\n")]

    def _find_blocks(self) -> list[Block]:
        blocks = [self._lines[:1]]
        for line, below in pairwise(self._lines):
            is_near = _is_below(line, below) and _step(line, below) < self._steps[round(line.size)] + 0.25
            is_item = _BULLET.match(below.text) or (self._is_row(line) and not below.text[0].islower())
            if not is_near or is_item:
                blocks.append([])
            blocks[-1].append(below)
        return blocks

    def _continuation(self, last: Line, blocks: list[Block]) -> int | None:
        """The first of the blocks in the same type, if the line runs on into it."""
        at = next((at for at, block in enumerate(blocks) if _may_follow(last, block[0])), None)
        if at is None or (first := blocks[at][0]).page > last.page + 2 or _BULLET.match(first.text):
            return None
        is_finished, passed = _FINISHED.search(last.text), [block[0].size for block in blocks[:at]]
        is_heading = last.size > 1.06 * self._body_size
        if passed and (is_heading or (max(passed) > last.size and (is_finished or first.text[0].isdigit()))):
            return None
        if first.text[0].islower() and not is_finished:
            return at
        is_elsewhere = first.page > last.page or first.height > last.height + last.size
        goes_on = last in self._full or not (is_finished or is_heading)
        return at if is_elsewhere and goes_on and not self._is_row(last) else None

    def _joined(self, line: Line, following: Line) -> str:
        if (unbroken := self._hyphens.joined(line.text, following.text)) is not None:
            return unbroken
        if line not in self._full and not following.text[0].islower():
            return line.text + "\n"  # it may be a heading, which the sentence splitter knows from its words
        return line.text + ("" if _UNSPACED.match(line.text[-1] + following.text[0]) else " ")

    def _is_row(self, line: Line) -> bool:
        """A table's has wide gaps."""
        return _letter_width(line) > 1.6 * self._letter_width and not _UNSPACED.search(line.text)


def _may_follow(last: Line, first: Line) -> bool:
    return _same_size(last, first) and not _CAPTION.match(first.text)


def _is_below(line: Line, below: Line) -> bool:
    overlaps = below.left < line.right and line.left < below.right + 4 * line.size
    return line.page == below.page and _same_size(line, below) and overlaps and 0 < _step(line, below) < 2.6


def _step(line: Line, below: Line) -> float:
    return (line.height - below.height) / line.size


def _same_size(one: Line, other: Line) -> bool:
    return abs(one.size - other.size) < 0.06 * one.size


def _width(line: Line) -> float:
    return line.right - line.left


def _letter_width(line: Line) -> float:
    return _width(line) / len(line.text) / line.size
