"""Running heads, footers and page numbers: the lines in a page's margins that other pages have too."""

import re
from collections import Counter
from collections.abc import Iterator

from factsift.formats.pages.pdf_lines import Line

_ROWS_IN_A_MARGIN = 3
_PAGE_NUMBER = re.compile(
    r"\W*((?i:page|p\.|seite|página|pagina|strona|стр\.) ?)?(\d{1,4}|[ivx]{1,6})( ?(/|\w{1,3}) ?\d{1,4})?\W*"
)
_NUMBER = re.compile(r"\d{1,5}")

Row = list[Line]
"""The lines of a page that are at one height."""


def without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    running: set[Line] = set()
    for margins in zip(*map(_margins, pages), strict=True):  # the tops, and then the bottoms
        lines = [line for margin in margins for row in margin for line in row]
        n_pages = Counter(key for key, _ in {(key, line.page) for line in lines for key in _keys(line)})
        found = [line for margin in margins for line in _running_in(margin, n_pages, len(pages))]
        # A chapter of one page has a head of its own, at the height at which most pages have theirs.
        heights = Counter(height for height, _ in {(round(line.height), line.page) for line in found})
        for edge, *inner in filter(None, margins):
            is_usual = heights[round(edge[0].height)] > max(2, len(pages) / 2)
            if is_usual and _is_apart(edge, inner) and not edge[0].text.endswith("."):
                found += edge
        running.update(found)
    return [[line for line in page if line not in running] for page in pages]


def _margins(page: list[Line]) -> tuple[list[Row], list[Row]]:
    """The rows at the top and those at the bottom, each from the edge inwards."""
    rows: dict[int, Row] = {}
    for line in sorted(page, key=lambda line: line.height):
        rows.setdefault(round(line.height), []).append(line)
    upwards = list(rows.values())
    return upwards[::-1][: _ROWS_IN_A_MARGIN + 1], upwards[: _ROWS_IN_A_MARGIN + 1]


def _keys(line: Line) -> Iterator[tuple[str, int]]:
    """Equal for two lines that differ at most in a number that keeps step with the pages."""
    yield line.text, 0
    for number in _NUMBER.finditer(line.text):
        yield (
            (line.text[: number.start()] + line.text[number.end() :]).strip(" |–-"),
            int(number[0]) - line.page,
        )


def _running_in(margin: list[Row], n_pages: Counter[tuple[str, int]], n_all: int) -> list[Line]:
    """A line that few pages have must stand apart, as a year that ends a paragraph does not."""
    found: list[Line] = []
    n_sure = 0
    for at, row in enumerate(margin[:-1]):
        counts = {line: max(n_pages[key] for key in _keys(line)) for line in row}
        own = [line for line in row if counts[line] > 1 or _PAGE_NUMBER.fullmatch(line.text)]
        if not own:
            break
        found += own
        is_common = all(counts[line] > max(1, n_all / 3) or _numbers_its_page(line) for line in own)
        if is_common or _is_apart(row, margin[at + 1 :]):
            n_sure = len(found)
    return found[:n_sure]


def _numbers_its_page(line: Line) -> bool:
    return bool(_PAGE_NUMBER.fullmatch(line.text)) and str(line.page) in _NUMBER.findall(line.text)


def _is_apart(row: Row, inner: list[Row]) -> bool:
    return bool(inner) and abs(row[0].height - inner[0][0].height) > 1.6 * max(row[0].size, inner[0][0].size)
