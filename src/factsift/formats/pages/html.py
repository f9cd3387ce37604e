"""The text that a browser shows of an HTML page."""

import re

lazy from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from factsift.formats.pages.superscripts import in_line

_UNSEEN = frozenset(
    "annotation annotation-xml audio canvas datalist head iframe nav noembed noframes noscript rp rt "  # noqa: SIM905
    "script select style svg template title video".split()
)
# Any other element, such as one that the page defines, is part of its line.
_BLOCKS = frozenset(
    "address article aside blockquote button caption center dd details dialog dir div dl dt fieldset "  # noqa: SIM905
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu ol p "
    "plaintext pre search section summary table textarea tr ul xmp".split()
)
_SEPARATORS = {"br": "\n", "td": " | ", "th": " | "}
_NOT_DISPLAYED = re.compile(r"(^|;)\s*display\s*:\s*none", re.IGNORECASE)
_ODD_SPACE, _ODD_SPACE_IN_A_LINE = re.compile(r"[^\S ]"), re.compile(r"[^\S \n]")
# XHTML closes these so, and an HTML parser would take the rest of the page for their content.
_CLOSED_AT_ONCE = re.compile(r"<(script|style|title|textarea|iframe|noscript|nav)\b[^<>]*/>", re.IGNORECASE)
_END, _END_OF_PRE = "end", "end of pre"


def html_text(source: str) -> tuple[str, str]:
    """The title and the text."""
    try:
        page = LexborHTMLParser(_CLOSED_AT_ONCE.sub("", source), scripting=True)
    except SelectolaxError as error:  # any text is valid HTML
        raise MemoryError from error
    title = page.css_first("title:not(svg title)")
    return " ".join(title.text().split()) if title else "", _seen_in(page.body)


def _seen_in(body: LexborNode | None) -> str:
    """Each block becomes a paragraph, which no sentence crosses."""
    paragraphs: list[list[str]] = [[]]
    waiting: list[LexborNode | str] = [*reversed(list(body.iter(include_text=True)))] if body else []
    n_open_pre = 0
    while waiting:
        node, parts = waiting.pop(), paragraphs[-1]
        if isinstance(node, str):
            n_open_pre -= node == _END_OF_PRE
            paragraphs.append([])
        elif node.is_text_node:
            parts.append(
                (_ODD_SPACE_IN_A_LINE if n_open_pre else _ODD_SPACE).sub(" ", node.text_content or "")
            )
        elif not node.is_element_node or (tag := node.tag) in _UNSEEN or _is_hidden(node):
            continue
        elif tag == "sup" and _is_short(raised := _ODD_SPACE.sub(" ", node.text())):
            parts.append(in_line(raised, "".join(parts[-3:])))
        else:
            if tag in _BLOCKS:
                paragraphs.append([])
                n_open_pre += tag == "pre"
                waiting.append(_END_OF_PRE if tag == "pre" else _END)
            elif tag in _SEPARATORS and "".join(parts[-2:]).strip():
                parts.append(_SEPARATORS[tag])
            waiting += reversed(list(node.iter(include_text=True)))
    texts = (re.sub("  +", " ", "".join(parts)).strip() for parts in paragraphs)
    return "\n\n".join(filter(None, texts))


def _is_short(raised: str) -> bool:
    """A `<sup>` that was never closed holds much of the page."""
    return len(raised) < 50


def _is_hidden(element: LexborNode) -> bool:
    attributes = element.attributes
    if "hidden" in attributes:  # "until-found" is a folded section, which opens on a click or a search
        return (attributes["hidden"] or "").lower() != "until-found"
    if element.tag == "dialog":
        return "open" not in attributes
    return attributes.get("role") == "doc-noteref" or bool(
        _NOT_DISPLAYED.search(attributes.get("style") or "")
    )
