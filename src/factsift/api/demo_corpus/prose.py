"""Documents about the made-up world, with the noise that distant supervision has to see through."""

from collections import defaultdict
from typing import Any

from factsift.api.demo_corpus.world import Entity, Fact, Relation, SeededRandom, World

STATEMENTS_PER_FACT = (1, 1, 2, 2, 3, 4)
PASSING_PER_FACT = (0, 0, 0, 1, 1, 2)
SENTENCES_PER_UNRELATED_PAIR = (1, 1, 2)
LATER_YEARS = range(1926, 1940)  # after every fact, so that nobody travels before being born


class ProseWriter:
    """Writes one document for each entity that is the head of some sentence."""

    def __init__(self, world: World, wording: dict[str, Any], dice: SeededRandom) -> None:
        self.world, self.wording, self.dice = world, wording, dice
        self.stated: dict[Entity, list[Fact]] = defaultdict(list)
        for fact in world.facts:
            if fact.stated:
                self.stated[fact.head].append(fact)
        self.related = {frozenset((fact.head, fact.tail)) for fact in world.facts}

    def documents(self) -> list[dict[str, str]]:
        sentences: dict[Entity, list[str]] = defaultdict(list)
        for fact in self.world.facts:
            sentences[fact.head] += self._about_fact(fact)
        for relation in self.world.relations:
            for _ in range(relation.count):
                head, tail = self._unrelated_pair(relation)
                sentences[head] += self._about_unrelated(head, relation, tail)
        subjects = self.dice.shuffled(subject for subject in sentences if sentences[subject])
        return [
            {
                "id": f"note-{number:03}",
                "title": self.dice.phrase(self.dice.pick(self.wording["titles"]), name=subject.name),
                "text": " ".join(self.dice.shuffled(dict.fromkeys(sentences[subject]))),
            }
            for number, subject in enumerate(subjects, 1)
        ]

    def _about_fact(self, fact: Fact) -> list[str]:
        n_statements = self.dice.pick(STATEMENTS_PER_FACT) if fact.stated else 0
        statements = self.dice.shuffled(fact.relation.says)[:n_statements]
        passing = self.dice.shuffled(fact.relation.passing)[: self.dice.pick(PASSING_PER_FACT)]
        return [
            *(self._sentence(clause, fact.head, fact.tail, fact.year) for clause in statements),
            *(self._sentence(clause, fact.head, fact.tail) for clause in passing),
        ]

    def _about_unrelated(self, head: Entity, relation: Relation, tail: Entity) -> list[str]:
        clauses = self.dice.shuffled(relation.decoys + relation.passing)
        n_sentences = self.dice.pick(SENTENCES_PER_UNRELATED_PAIR)
        return [self._sentence(clause, head, tail) for clause in clauses[:n_sentences]]

    def _unrelated_pair(self, relation: Relation) -> tuple[Entity, Entity]:
        while True:
            head, tail = (
                self.dice.pick(self.world.entities[kind]) for kind in (relation.head, relation.tail)
            )
            if head != tail and frozenset((head, tail)) not in self.related:
                return head, tail

    def _sentence(self, clause: str, head: Entity, tail: Entity, year: int | None = None) -> str:
        dice = self.dice
        if head.type == tail.type and dice.chance(0.5):
            head, tail = tail, head
        # An aside reads well only after a lone subject that opens the clause.
        opens = clause.removeprefix("the ").startswith("{head} ") and "{head} and" not in clause
        others = [fact for fact in self.stated[head] if fact.tail != tail]
        if opens and others and dice.chance(0.15):
            other = dice.pick(others)
            aside = dice.phrase(dice.pick(other.relation.asides), tail=other.tail.name, year=other.year)
            clause = clause.replace("{head}", f"{{head}}, {aside},")
        if dice.chance(0.25):
            clause = dice.pick(self.wording["openers"]) + clause
        elif dice.chance(0.25):
            clause += dice.pick(self.wording["closers"])
        witness = head
        while witness in (head, tail):
            witness = dice.pick(self.world.entities["person"])
        year = year or dice.pick(LATER_YEARS)
        text = dice.phrase(clause, head=head.name, tail=tail.name, year=year, witness=witness.name)
        return f"{text[0].upper()}{text[1:]}."
