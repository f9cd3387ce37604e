"""The text that a reader of an HTML or Markdown page sees."""

import io
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import webencodings  # type: ignore[import-untyped]
lazy from markdown_it import MarkdownIt

from factsift.core.errors import InputError
from factsift.formats.confinement import confined
from factsift.formats.corpora.documents import Document, passages
from factsift.formats.files import read_whole
from factsift.formats.lines import MAX_LINE, codec_of, decode_lines
from factsift.formats.pages.html import html_text

MAX_MARKDOWN_DEPTH = 100

_HTML = re.compile(r"(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
_CHARSET = re.compile(
    rb"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding) ?= ?["' ]*([\w-]+)""", re.IGNORECASE
)
_FRONT_MATTER = re.compile(r"---[ \t]*\n(\w+:.*\n(?:[\w\s#-].*\n)*?)---[ \t]*\n")
_FRONT_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_SHIFTS_TO_JAPANESE = "\x1b$"  # ISO-2022-JP would pass for UTF-8


def is_html(opening: str) -> bool:
    return bool(_HTML.match(opening))


def read_html(stream: io.BufferedReader, path: Path, id_: str, encoding: str) -> Iterator[Document]:
    content = read_whole(stream, path, MAX_LINE)
    title, text = _seen_in(_decoded(content, path, _encoding_of(content, encoding)), path)
    return passages(id_, title, [text])


def _seen_in(page: str, path: Path) -> tuple[str, str]:
    return confined(html_text, page, path, seconds_a_megabyte=1)


def _encoding_of(page: bytes, given: str) -> str:
    """The page's own charset counts only if the `given` one does not fit, since a saved page's is stale."""
    with suppress(UnicodeError):
        if _SHIFTS_TO_JAPANESE not in page.decode(codec_of(page, given)):
            return given
    declared = (found := _CHARSET.search(page)) and webencodings.lookup(found[1].decode())
    return (
        declared.codec_info.name
        if declared and declared.name not in ("replacement", "x-user-defined")
        else given
    )


def _decoded(content: bytes, path: Path, encoding: str) -> str:
    stream: Any = io.BytesIO(content)
    return "".join(
        line.rstrip("\r\n") + "\n" for line in decode_lines(io.BufferedReader(stream), path, encoding)
    )


def read_markdown(stream: io.BufferedReader, path: Path, id_: str, encoding: str) -> Iterator[Document]:
    source, title = _decoded(read_whole(stream, path, MAX_LINE), path, encoding), ""
    if front := _FRONT_MATTER.match(source):
        source = source[front.end() :]
        title = found[1].strip(" \"'") if (found := _FRONT_TITLE.search(front[1])) else ""
    # Prose is indented more often than code is, so only fenced code is left out.
    parser = MarkdownIt("js-default", {"html": True, "maxNesting": MAX_MARKDOWN_DEPTH}).disable("code")
    parser.add_render_rule("fence", lambda *_: "<hr>")
    tokens = parser.parse(source)
    if any(token.level >= MAX_MARKDOWN_DEPTH - 1 for token in tokens):  # the parser skips what lies deeper
        raise InputError(
            f"lists or quotes are nested {MAX_MARKDOWN_DEPTH} deep", "Name the file .txt", source=path
        )
    page = parser.renderer.render(tokens, parser.options, {})
    return passages(id_, title, [_seen_in(page, path)[1]])
