"""How many sentences come back whole from PDF and Word. LibreOffice sets a corpus, and factsift reads it.

    python benchmarks/typeset.py DATA/docs/raw.jsonl.gz [FIRST]

A hundred documents from number FIRST, with running heads, page numbers and a footnote in each.
It needs `soffice` with English hyphenation.
"""

import gzip
import json
import subprocess
import sys
import tempfile
from html import escape
from itertools import islice, pairwise
from pathlib import Path

from factsift.core.tally import Tally
from factsift.formats.corpora.shards import Files, Reading
from factsift.mentions.sentences import sentence_starts

_SPACES = {"office": "office", "text": "text", "style": "style", "fo": "xsl-fo-compatible"}
_NOTE = (
    '<text:note text:note-class="footnote"><text:note-citation/><text:note-body>'
    '<text:p text:style-name="Note">See the letters.</text:p></text:note-body></text:note>'
)
_PAGES = """<office:document {spaces} office:mimetype="application/vnd.oasis.opendocument.text">
<office:styles>
<style:style style:name="Body" style:family="paragraph">
<style:paragraph-properties fo:text-align="justify" fo:margin-bottom="6pt"/>
<style:text-properties fo:font-size="11pt" fo:language="en" fo:country="US" fo:hyphenate="{hyphenate}"/>
</style:style>
<style:style style:name="Note" style:family="paragraph"><style:text-properties fo:font-size="9pt"/>
</style:style>
</office:styles>
<office:automatic-styles><style:page-layout style:name="page">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="2cm">
<style:columns fo:column-count="{n_columns}" fo:column-gap="0.7cm"/></style:page-layout-properties>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="page">
<style:header><text:p text:style-name="Body">The Lowmere Review</text:p></style:header>
<style:footer><text:p text:style-name="Body">Page <text:page-number/></text:p></style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>"""


def sentences_of(text: str) -> set[str]:
    return {" ".join(text[start:end].split()) for start, end in pairwise(sentence_starts(text))}


def typeset(texts: list[str], target: Path, n_columns: int, hyphenate: bool) -> None:
    spaces = (
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"' for name, kind in _SPACES.items()
    )
    noted = (escape(text, quote=False).replace(", ", f"{_NOTE}, ", 1) for text in texts)
    body = "".join(f'<text:p text:style-name="Body">{text}</text:p>' for text in noted)
    pages = _PAGES.format(
        spaces=" ".join(spaces), hyphenate=str(hyphenate).lower(), n_columns=n_columns, body=body
    )
    (source := target.with_suffix(".fodt")).write_text(
        '<?xml version="1.0" encoding="UTF-8"?>' + pages, "utf-8"
    )
    command = ["soffice", "--headless", "--convert-to", target.suffix[1:], "--outdir", target.parent, source]
    subprocess.run(command, check=True, capture_output=True)


def main(corpus: str, first: str = "0") -> None:
    with gzip.open(corpus, "rt", encoding="utf-8") as lines:
        chosen = islice(lines, int(first), int(first) + 100)
        texts = [" ".join(json.loads(line)["text"].split()) for line in chosen]
    wanted = sentences_of("\n\n".join(texts))
    print(f"{len(wanted):,} sentences")
    for name, n_columns, hyphenate in (
        ("word.docx", 2, True),
        ("plain.pdf", 1, False),
        ("columns.pdf", 2, True),
    ):
        with tempfile.TemporaryDirectory() as folder:
            typeset(texts, path := Path(folder, name), n_columns, hyphenate)
            text = "".join(each.text for each in Files({path: name}, Reading()).documents(Tally()))
        print(f"{name}: {len(wanted & sentences_of(text)) / len(wanted):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
