"""The text of a Word file, with its tracked changes accepted."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import groupby
from typing import Any

lazy from docx.opc.package import OpcPackage
lazy from lxml import etree  # type: ignore[import-untyped]

from factsift.formats.confinement import ParseError
from factsift.formats.pages.superscripts import in_line

_PARTS = ("main+xml", "footnotes+xml", "endnotes+xml")  # running heads and comments have parts of their own
_UNSEEN = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt")  # a fallback repeats a text box for old programs
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def word_text(content: bytes) -> str:
    """The body, then the notes. A text box follows its paragraph, and a table's row is one."""
    try:
        parts = [part for part in OpcPackage.open(io.BytesIO(content)).iter_parts() if _is_words(part)]
        blobs = [part.blob for kind in _PARTS for part in parts if part.content_type.endswith(kind)]
        roots = [etree.fromstring(blob, etree.XMLParser(resolve_entities=False)) for blob in blobs]
    except SyntaxError as error:
        if getattr(error, "code", None) == etree.ErrorTypes.ERR_NO_MEMORY:
            raise MemoryError from error
        roots = []
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        KeyError,
        AttributeError,
        ValueError,
        RuntimeError,
    ):
        roots = []
    if not roots:
        raise ParseError(
            "this is a damaged Word file, or a zip archive or Office file that is no .docx",
            "Unpack it, or save it as .docx, PDF, CSV or plain text",
        )
    for root in roots:
        etree.strip_elements(root, *_UNSEEN)
    return "\n\n".join(paragraph for root in roots for paragraph in _paragraphs(root))


def _is_words(part: Any) -> bool:
    return "word" in part.content_type


def _paragraphs(element: Any) -> Iterator[str]:
    for child in element.iterchildren("{*}*"):
        match _name(child):
            case "p":
                boxes: list[Any] = []
                if text := _text_of(list(_runs(child, boxes))):
                    yield text
                for box in boxes:
                    yield from _paragraphs(box)
            case "tr":
                cells = [own for cell in child if (own := list(_paragraphs(cell)))]
                texts = [text for cell in cells for text in cell]
                # Cells of several paragraphs lay out a page, and are no row of data.
                yield from [" | ".join(texts)] if 0 < len(texts) == len(cells) else texts
            case _:
                yield from _paragraphs(child)


def _runs(element: Any, boxes: list[Any], is_raised: bool = False) -> Iterator[tuple[bool, str]]:
    """Each piece of text, after whether it is raised. Text boxes are put in `boxes`."""
    for child in element.iterchildren("{*}*"):
        match name := _name(child):
            case "t":
                yield is_raised, child.text or ""
            case "txbxContent":
                boxes.append(child)
            case "r":
                style = {_name(own): "".join(own.attrib.values()) for own in child.iterfind("{*}rPr/{*}*")}
                if style.get("vanish", "0") in ("0", "false", "off"):
                    yield from _runs(child, boxes, style.get("vertAlign") == "superscript")
            case _ if name in _CHARACTERS:
                yield False, _CHARACTERS[name]
            case _ if not name.endswith("Pr"):  # properties list tab stops
                yield from _runs(child, boxes, is_raised)


def _text_of(runs: list[tuple[bool, str]]) -> str:
    parts = [""]
    for is_raised, own in groupby(runs, lambda run: run[0]):
        text = "".join(text for _, text in own)
        parts.append(in_line(text, parts[-1]) if is_raised else text)
    return re.sub("  +", " ", "".join(parts)).strip()


def _name(element: Any) -> str:
    name: str = element.tag.rpartition("}")[2]
    return name
