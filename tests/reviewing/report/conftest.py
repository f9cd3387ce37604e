from html.parser import HTMLParser

import pytest


class Page(HTMLParser):
    """A written page as a browser would see it: its elements, and its text with entities decoded."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.open, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attrs):
        self.elements.append({"tag": tag, "text": "", "class": "", **dict(attrs)})
        if tag not in ("meta", "link"):
            self.open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self.open.pop()["tag"] == tag

    def handle_data(self, data):
        if self.open and self.open[-1]["tag"] != "style":
            self.text += data
            for element in self.open:
                element["text"] += data

    def find(self, tag):
        return [element for element in self.elements if element["tag"] == tag]


@pytest.fixture
def written(tmp_path):
    """Call a page writer, and read the page back."""

    def write(writer, *args, **kwargs):
        writer(tmp_path / "page.html", *args, **kwargs)
        return Page(tmp_path / "page.html")

    return write
