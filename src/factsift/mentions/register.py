"""Numbers for the entities that a text adds to those of the knowledge base."""

from factsift.kb.roster import id_key
from factsift.mentions.lexicon import Lexicon


class Register:
    """Listed entities keep their numbers, and new ones follow. The id of a proposed one is its name."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon, self.n_listed = lexicon, lexicon.n_listed
        self._numbers: dict[str, int] = {}
        self.new_ids: list[str] = []

    def number(self, id_: str) -> int:
        if (number := self._lexicon.numbers.get(key := id_key(id_))) is None:
            number = self._numbers.setdefault(key, self.n_listed + len(self.new_ids))
            if number == self.n_listed + len(self.new_ids):
                self.new_ids.append(id_)
        return number
