"""What a list's reader should know: where it ends, and what went unchecked."""

from collections.abc import Sequence

from factsift.core.records import Entities, Relation
from factsift.dataset.statistics import FEW_FACTS
from factsift.facts.candidates import Listing
from factsift.facts.listing import Lister
from factsift.kb.schema import plain_type

_NAMED, _HARDLY_ANY = 30, 5


def advice_on(lister: Lister, n_facts: int, listing: Listing) -> list[str]:
    relations = lister.relations
    if not len(lister.dataset.pairs):
        return [
            "No sentence names two known entities. List more with --entities, "
            "or look for unlisted ones with --names proposed."
        ]
    if lister.answers is None:
        ending = "The list ends at" if n_facts else "No new fact reaches"
        limit = (
            "a strict score for each relation"
            if any(own.threshold for own in relations)
            else f"the score {lister.model.threshold:.2f}, which is best on dev"
        )
        more = [] if listing.top else [f"{ending} {limit}. True facts lie below it too: --top N lists N."]
        return [*more, "These facts are unchecked: no checker has read their evidence."]
    found = (
        "The list has the facts whose evidence clearly states them."
        if n_facts
        else "The text clearly states no new fact."
    )
    more = [] if listing.top else [f"{found} --top N lists the N likeliest."]
    return more + advice_on_wordings(relations) + _advice_on_types(relations, lister.dataset.entities)


def _advice_on_types(relations: Sequence[Relation], entities: Entities) -> list[str]:
    had = {"", "date", "number", *map(plain_type, set(entities.types))}
    wanted = {type_ for own in relations for type_ in (own.head_type, own.tail_type)}
    if not (unmatched := sorted(type_ for type_ in wanted if plain_type(type_) not in had)):
        return []
    return [f"No entity has these types of the schema, so they rule nothing out: {', '.join(unmatched)}"]


def advice_on_wordings(relations: Sequence[Relation]) -> list[str]:
    if not (names := [relation.name for relation in relations[1:] if not relation.wordings]):
        return []
    named = ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
    return [
        f"No wording was found for {named}, so those facts are unchecked. Give --schema a table of "
        "relation,wording with a sentence for each, such as: {head} was born in {tail}."
    ]


def what_would_help(relation: Relation, n_known: int, has_types: bool) -> str:
    """`n_known` counts the relation's known facts in the text."""
    if not relation.wordings or n_known + relation.n_taught < _HARDLY_ANY:
        return "a wording"
    if n_known >= FEW_FACTS:
        return ""
    is_typed = has_types and (n_known >= _HARDLY_ANY or (relation.head_type and relation.tail_type))
    return "verdicts" if is_typed else "types"


def has_types_of_names(entities: Entities) -> bool:
    return any(type_ and entities.kinds.get(entity) != "value" for entity, type_ in enumerate(entities.types))
