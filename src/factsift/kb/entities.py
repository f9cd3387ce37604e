"""The entities while they are still being collected."""

from unicodedata import normalize

import numpy as np

from factsift.core.records import Entities, EntityKind, ValueType, plain_spelling


class EntityIndex:
    """Numbers ids in order of first appearance. An entity with no name goes by its id."""

    def __init__(self) -> None:
        self.ids: list[str] = []
        self.types: list[str] = []
        self.names: list[list[str]] = []
        self.value_types: dict[str, ValueType] = {}
        self._numbers: dict[str, int] = {}
        self._values: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.ids)

    def number(self, id_: str) -> int:
        """The number of an id, which is added if it is new."""
        number = self._numbers.setdefault(id_key(id_), len(self.ids))
        if number == len(self.ids):
            self.ids.append(id_)
            self.names.append([])
            self.types.append("")
        return number

    def is_named(self, id_: str) -> bool:
        number = self._numbers.get(id_key(id_))
        return number is not None and bool(self.names[number])

    def value(self, spelling: str, canonical: str, type_: str) -> int:
        """The number of a date or number. Its first spelling is its id, and its canonical form its name."""
        if canonical not in self._values:
            while self.is_named(spelling):
                spelling = f"+{spelling}"  # the age 42 is not the person with the id 42
            self._values[canonical] = number = self.number(spelling)
            self.names[number] = [canonical]
        number = self._values[canonical]
        self.types[number] = "date" if self.types[number] == "date" else type_  # a year is a number too
        return number

    def add_rows(self, ids: list[str], names: list[str], types: list[str]) -> None:
        """The columns of a table. An entity keeps its first name and type, and other names are aliases."""
        numbers, n_before = self._numbers, len(self.ids)
        entities = [numbers.setdefault(key, len(numbers)) for key in map(id_key, ids)]
        # Most rows of a big table bring a new entity, so those are added all at once.
        distinct, rows = np.unique(np.array(entities, np.int64), return_index=True)
        first = rows[distinct >= n_before].tolist()
        self.ids += map(ids.__getitem__, first)
        self.types += map(types.__getitem__, first)
        self.names += [[name] if name else [] for name in map(names.__getitem__, first)]
        later = np.delete(np.arange(len(ids)), first).tolist()
        for row in later:
            entity = entities[row]
            self.types[entity] = self.types[entity] or types[row]
            self.names[entity].append(names[row])
        for entity in set(map(entities.__getitem__, later)):
            self.names[entity] = list(dict.fromkeys(filter(None, self.names[entity])))

    def recall(self, known: Entities) -> None:
        """Add a model's listed entities, without the names that this index gives to ids which it lacks."""
        values = known.of_kind("value")
        self._recall_names(known.take(np.delete(np.arange(len(known.ids)), values)) if values else known)
        for entity in values:
            self.value(known.ids[entity], known.names[entity], known.types[entity])
        self.value_types |= known.value_types

    def _recall_names(self, known: Entities) -> None:
        if not self.ids and not known.of_kind("proposed"):
            self._copy(known)
            return
        keys = set(map(id_key, known.ids))
        new = (
            names or [id_] for id_, names in zip(self.ids, self.names, strict=True) if id_key(id_) not in keys
        )
        taken = {plain_spelling(name) for names in new for name in names}
        spellings = [[name] for name in known.names]
        for entity, alias in known.aliases:
            spellings[entity].append(alias)
        for entity in known.of_kind("proposed"):
            spellings[entity] = []
        for id_, names, type_ in zip(known.ids, spellings, known.types, strict=True):
            if taken and id_key(id_) not in self._numbers:
                names = [name for name in names if plain_spelling(name) not in taken]
            if names or id_key(id_) in self._numbers:  # a proposed entity that is now listed keeps its type
                entity = self.number(id_)
                if self.names[entity] or names != [id_]:
                    self.names[entity] = list(dict.fromkeys([*self.names[entity], *names]))
                self.types[entity] = self.types[entity] or type_

    def _copy(self, known: Entities) -> None:
        aliased = [entity for entity, _ in known.aliases]
        shown = ["" if name == id_ else name for id_, name in zip(known.ids, known.names, strict=True)]
        for entity in aliased:
            shown[entity] = known.names[entity]
        self.add_rows(
            known.ids + [known.ids[entity] for entity in aliased],
            shown + [alias for _, alias in known.aliases],
            known.types + [""] * len(aliased),
        )

    def entities(self) -> Entities:
        shown = [names[0] if names else id_ for id_, names in zip(self.ids, self.names, strict=True)]
        several = ((entity, names) for entity, names in enumerate(self.names) if len(names) > 1)
        aliases = [(entity, alias) for entity, names in several for alias in names[1:]]
        kinds: dict[int, EntityKind] = dict.fromkeys(self._values.values(), "value")
        return Entities(list(self.ids), shown, list(self.types), aliases, kinds, dict(self.value_types))


def id_key(id_: str) -> str:
    """Ids that differ only in their spaces, or in how their accents are stored, are one id."""
    if id_.isascii() and id_.isalnum():
        return id_
    return normalize("NFC", " ".join(id_.split()))
