"""What a list's reader should know: where it ends, and what went unchecked."""

from collections.abc import Sequence

from factsift.core.records import Relation
from factsift.facts.candidates import Listing
from factsift.facts.listing import Lister

_NAMED = 30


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
    return ([] if listing.top else [f"{found} --top N lists the N likeliest."]) + advice_on_wordings(
        relations
    )


def advice_on_wordings(relations: Sequence[Relation]) -> list[str]:
    if not (names := [relation.name for relation in relations[1:] if not relation.wordings]):
        return []
    named = ", ".join(names[:_NAMED]) + (f" and {len(names) - _NAMED} more" if len(names) > _NAMED else "")
    return [
        f"No wording was found for {named}, so those facts are unchecked. Give --schema a table of "
        "relation,wording with a sentence for each, such as: {head} was born in {tail}."
    ]
