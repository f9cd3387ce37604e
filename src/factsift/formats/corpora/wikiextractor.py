"""WikiExtractor's `<doc>` layout. Its other layout is JSON lines."""

import html
import re
from collections.abc import Iterable, Iterator

from factsift.formats.corpora.documents import Document, passages
from factsift.formats.items import Origin
from factsift.formats.lines import MAX_LINE

_OPENING = re.compile(r'<doc id="([^"]*)"')
_TITLE = re.compile(r' title="(.*)"')
_LINK = re.compile(r'<a\shref="[^"<>]*">|</a>')
_LAYOUT = 'Each article lies between a line <doc id="1" title="Ash"> and a line </doc>'


def is_wikiextractor(opening: str) -> bool:
    return bool(_OPENING.match(opening))


def unescape(text: str) -> str:
    """Both layouts write `&` as `&amp;`, and may keep the links."""
    return _LINK.sub("", html.unescape(text))


def read_wikiextractor(lines: Iterable[str], origin: Origin) -> Iterator[Document]:
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if line.isspace():
            continue
        if not (opening := _OPENING.match(line.lstrip())):
            raise origin.error(f"found text outside any article: {line.strip()[:40]!r}", _LAYOUT, number)
        title = html.unescape(found[1]) if (found := _TITLE.search(line)) else ""
        text = unescape(_body(numbered, origin, number)).strip()
        first, _, rest = text.partition("\n")
        yield from passages(opening[1], title, [rest.lstrip() if first.strip() == title else text])


def _body(lines: Iterator[tuple[int, str]], origin: Origin, number: int) -> str:
    body: list[str] = []
    size = 0
    for _, line in lines:
        if line.strip() == "</doc>":
            return "\n".join(body)
        if _OPENING.match(line):
            break
        if (size := size + len(line)) > MAX_LINE:
            raise origin.error(f"the article has more than {MAX_LINE:,} characters", _LAYOUT, number)
        body.append(line.rstrip("\r\n"))
    raise origin.error("the article is never closed, so the file may be cut off", _LAYOUT, number)
