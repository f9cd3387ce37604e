"""The text that a reader of an HTML or Markdown page sees."""

import re
from collections.abc import Iterable, Iterator

lazy from lxml import etree  # type: ignore[import-untyped]
lazy from markdown_it import MarkdownIt

from factsift.formats.corpora.documents import Document, passages
from factsift.formats.items import Origin
from factsift.formats.lines import MAX_LINE

MAX_DEPTH, MAX_MARKDOWN_DEPTH = 2_000, 100

_HTML = re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w+:.*\n(?:[\w\s#-].*\n)*?)---[ \t]*\n")
_FRONT_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_ODD_SPACE = re.compile(r"[^\S ]")
_UNSEEN = frozenset(("script", "style", "template", "noscript", "svg", "nav", "select", "rt", "rp"))
_INLINE = frozenset(
    "a abbr acronym b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q rb ruby s "  # noqa: SIM905
    "samp small span strike strong sub sup time tt u var wbr".split()
)
_SEPARATORS = {"br": "\n", "td": " | ", "th": " | "}


def is_html(opening: str) -> bool:
    return bool(_HTML.match(opening))


def read_html(lines: Iterable[str], id_: str, origin: Origin) -> Iterator[Document]:
    title, text = _seen_in(_whole(lines, origin), origin)
    return passages(id_, title, [text])


def read_markdown(lines: Iterable[str], id_: str, origin: Origin) -> Iterator[Document]:
    source, title = _whole(lines, origin), ""
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        title = found[1].strip(" \"'") if (found := _FRONT_TITLE.search(front[1])) else ""
    # Prose is indented more often than code is, so only fenced code is left out.
    parser = MarkdownIt("js-default", {"html": True, "maxNesting": MAX_MARKDOWN_DEPTH}).disable("code")
    parser.add_render_rule("fence", lambda *_: "<hr>")
    tokens = parser.parse(source)
    if any(token.level >= MAX_MARKDOWN_DEPTH - 1 for token in tokens):  # the parser skips what lies deeper
        raise origin.error(f"lists or quotes are nested {MAX_MARKDOWN_DEPTH} deep", "Name the file .txt")
    page = parser.renderer.render(tokens, parser.options, {})
    return passages(id_, title, [_seen_in(page, origin)[1]])


def _whole(lines: Iterable[str], origin: Origin) -> str:
    kept, size = [], 0
    for line in lines:
        if (size := size + len(line)) > MAX_LINE:
            raise origin.error(f"the page has more than {MAX_LINE:,} characters", "Split it into several")
        kept.append(line.rstrip("\r\n"))
    return "\n".join([*kept, ""])


def _seen_in(source: str, origin: Origin) -> tuple[str, str]:
    parser = etree.HTMLParser(target=_Page(origin), huge_tree=True, encoding="utf-8")
    parser.feed(source.encode() or b" ")
    title_and_text: tuple[str, str] = parser.close()
    return title_and_text


class _Page:
    """Takes the parser's events. Each block becomes a paragraph, which no sentence crosses."""

    def __init__(self, origin: Origin) -> None:
        self._origin = origin
        self._title: list[str] = []
        self._paragraphs: list[list[str]] = [[]]
        self._open: list[str] = []  # where the text of each open element goes: "text", "title" or ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if len(self._open) == MAX_DEPTH:
            problem = f"the page's elements are nested more than {MAX_DEPTH:,} deep"
            raise self._origin.error(problem, "Close its tags, or save it as plain text")
        outer = self._open[-1] if self._open else "text"
        is_seen = outer and tag not in _UNSEEN and "hidden" not in attributes
        self._open.append("" if not is_seen else "title" if tag == "title" else outer)
        if tag in _SEPARATORS and is_seen and "".join(self._paragraphs[-1][-2:]).strip():
            self._paragraphs[-1].append(_SEPARATORS[tag])
        self._break_at(tag)

    def end(self, tag: str) -> None:
        self._break_at(tag)
        del self._open[-1:]

    def data(self, text: str) -> None:
        if place := self._open[-1] if self._open else "text":
            (self._title if place == "title" else self._paragraphs[-1]).append(_ODD_SPACE.sub(" ", text))

    def close(self) -> tuple[str, str]:
        texts = (re.sub("  +", " ", "".join(parts)).strip() for parts in self._paragraphs)
        return " ".join("".join(self._title).split()), "\n\n".join(filter(None, texts))

    def _break_at(self, tag: str) -> None:
        if tag not in _INLINE and tag not in _SEPARATORS and self._open[-1:] != [""]:
            self._paragraphs.append([])
