"""The entities while they are still being collected."""

from unicodedata import normalize

from factsift.records import Entities


class Roster:
    """Numbers ids in order of first appearance. An entity with no name goes by its id."""

    def __init__(self, known: Entities | None = None) -> None:
        known = known or Entities([], [], [], [])
        self.ids, self.types = list(known.ids), list(known.types)
        self.names = [[] if name == id_ else [name] for id_, name in zip(known.ids, known.names, strict=True)]
        for entity, alias in known.aliases:
            self.names[entity] = [*(self.names[entity] or [self.ids[entity]]), alias]
        self._numbers = {_key(id_): number for number, id_ in enumerate(self.ids)}

    def __len__(self) -> int:
        return len(self.ids)

    def number(self, id_: str) -> int:
        """The number of an id, which joins the roster if it is new."""
        number = self._numbers.setdefault(_key(id_), len(self.ids))
        if number == len(self.ids):
            self.ids.append(id_)
            self.names.append([])
            self.types.append("")
        return number

    def add_names(self, entity: int, names: list[str]) -> None:
        """The first becomes the name to show. Earlier names stay as aliases."""
        self.names[entity] = list(dict.fromkeys([*names, *self.names[entity]]))

    def entities(self) -> Entities:
        shown = [names[0] if names else id_ for id_, names in zip(self.ids, self.names, strict=True)]
        aliases = [(entity, alias) for entity, names in enumerate(self.names) for alias in names[1:]]
        return Entities(list(self.ids), shown, list(self.types), aliases)


def _key(id_: str) -> str:
    """Ids that differ only in their spaces, or in how their accents are stored, are one id."""
    return normalize("NFC", " ".join(id_.split()))
