"""The header that a kind of table has, and finding it among the first rows."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from unicodedata import normalize

from factsift.formats.tables.delimited import Row

Spelling = str | re.Pattern[str]
"""A title apart from its letter case and punctuation, or a pattern for it, punctuation included."""


@dataclass(frozen=True)
class Header:
    """The columns that a kind of table has."""

    role: str  # what to call a table that is no file
    columns: Mapping[str, Sequence[Spelling]]  # each column's other spellings
    required: Sequence[str]
    fix: str = ""  # the advice when it is not found, if there is more to say than its columns
    titles: Sequence[str] = ()
    """The user's own for the columns. With only the first, every other column is titled by a value of the
    second, and holds the third: `Name, Birthplace, Employer` for head, relation and tail.
    """
    extras: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Further columns and their other spellings. A table gets one only if its header has it."""

    @property
    def is_wide(self) -> bool:
        return len(self.titles) == 1

    @property
    def advice(self) -> str:
        return self.fix or f"Give a table with the header {','.join(self.columns)}"

    def places_in(self, cells: list[str]) -> list[int | None]:
        """Where a header has each column."""
        titles = list(map(_plain_title, cells))

        def place_of(*spellings: Spelling) -> int | None:
            for own in spellings:
                if isinstance(own, re.Pattern):
                    free = (place for place in range(len(cells)) if place not in places)
                    if fitting := [place for place in free if re.fullmatch(own.pattern, cells[place], re.I)]:
                        return fitting[0]
                elif _plain_title(own) in titles:
                    return titles.index(_plain_title(own))
            return None

        places: list[int | None] = []
        if self.titles:  # as typed first, since a table can have both `id` and `_id`
            return [cells.index(title) if title in cells else place_of(title) for title in self.titles]
        for column, others in self.columns.items():
            places.append(place_of(column, *others))
        return places

    def extras_in(self, cells: list[str]) -> dict[str, int]:
        """Where a header has extra columns, among those that serve nothing else."""
        taken = self.places_in(cells)
        free = ["" if place in taken else cell for place, cell in enumerate(cells)]
        places = Header(self.role, self.extras, []).places_in(free)
        return {name: place for name, place in zip(self.extras, places, strict=True) if place is not None}

    def n_columns_in(self, cells: list[str]) -> int:
        """How many of the columns a header has. 0 if it lacks one that is required, and so is no header."""
        found = {
            name for name, at in zip(self.columns, self.places_in(cells), strict=False) if at is not None
        }
        return len(found) if found.issuperset(self.required[: len(self.titles) or None]) else 0

    def find_among(self, rows: Iterable[Row]) -> Row | None:
        """The fullest, since a title can look like a header too."""
        best = max(rows, key=lambda row: (self.n_columns_in(row[1]), any(row[1][1:])), default=None)
        return best if best and self.n_columns_in(best[1]) else None

    def fit(self, rows: list[list[str]]) -> tuple[int, ...]:
        """Greater for the delimiter that reveals a header, or else gives more rows enough columns."""
        _, titles = self.find_among(enumerate(rows)) or (0, [])
        return self.n_columns_in(titles), len(titles), sum(len(row) >= len(self.required) for row in rows)

    def may_be_data(self, row: Row) -> bool:
        """Whether the first row of a table is data, and not a header that lacks a column."""
        number, cells = row
        titled = self.titles or number == 0 or any(cell.lower() in self.required for cell in cells)
        return not titled and len(self.required) <= len(cells) <= len(self.columns)


def _plain_title(title: str) -> str:
    return re.sub(r"[\W_]", "", normalize("NFC", title).lower()) or title
