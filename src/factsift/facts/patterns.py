"""The sentences that a relation's name might stand for."""

from collections.abc import Container

import numpy as np
import regex

from factsift.core.records import Relation, Sentences
from factsift.core.tokens import UNSPACED
from factsift.formats.rdf import local_name
from factsift.mentions.word_lists import word_set

_PREPOSITIONS = word_set(
    "of in on at by for to from with into through under as near over against after before within"
)
_PARTICIPLES = word_set("born made held known built led sung shot found set sold told taught written drawn")
_BE, _PASSIVE_SHARE, _TOKENS_READ = word_set("is are was were been"), 0.2, 2_000_000
# Words of relations' names that no one would use in a sentence about the fact.
_PARAPHRASES = {
    "contains": "{tail} is located in {head}",
    "birth": "{head} was born in {tail}",
    "birthplace": "{head} was born in {tail}",
    "death": "{head} died in {tail}",
    "nationality": "{head} is a person from {tail}",
    "citizenship": "{head} is a person from {tail}",
    "spouse": "{head} is married to {tail}",
    "employer": "{head} worked for {tail}",
    "residence": "{head} lived in {tail}",
    "inception": "{head} was founded in {tail}",
}
_WORD = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}'’]+|\d+")
_CODE = regex.compile(r"\p{L}{0,3}[-_:]?\d+|\p{Lu}{2,}[-_:]\d+|[A-Z]{1,3}|[a-z]")
_UNSPACED = regex.compile(f"[{UNSPACED}]")


def candidate_wordings(relation: Relation, passives: Container[str] = ()) -> list[str]:
    """The likeliest first, with the head in its usual place. None for a code, such as `P19`.

    `passives` are the verbs that the text uses as in "was educated", and not as in "acted".
    """
    name, words = relation.label or local_name(relation.name), name_words(relation)
    if not words or _CODE.fullmatch(name):
        return []
    if _UNSPACED.search(name):
        return [f"{{head}}{name}{{tail}}。", f"{{head}}的{name}是{{tail}}。"]
    paraphrases = [_PARAPHRASES[word] for word in words if word in _PARAPHRASES][:1]
    return [f"{pattern}." for pattern in dict.fromkeys(paraphrases + _english_patterns(words, passives))]


def name_words(relation: Relation) -> list[str]:
    return [word.lower() for word in _WORD.findall(relation.label or local_name(relation.name))]


def passive_words(sentences: Sentences) -> set[str]:
    """Those that often follow a form of "to be"."""
    tokens, n_words = sentences.tokens[:_TOKENS_READ], len(sentences.words)
    is_be = np.array([word in _BE for word in sentences.words], bool)
    after_be = np.bincount(tokens[1:][is_be[tokens[:-1]]], minlength=n_words)
    is_passive = after_be > _PASSIVE_SHARE * np.bincount(tokens, minlength=n_words)
    return {sentences.words[word] for word in np.flatnonzero(is_passive).tolist()}


def is_made_of(relation: Relation, vocabulary: Container[str]) -> bool:
    """Whether its name is made of words that the text has, and so is no code."""
    words = name_words(relation)
    return all(word in vocabulary for word in words) or any(word in _PARAPHRASES for word in words)


def is_phrase(relation: Relation) -> bool:
    """Whether its name is most of a sentence already, as `died_in` is."""
    words = name_words(relation)
    return len(words) > 1 and words[-1] in _PREPOSITIONS


def reversed_wording(wording: str) -> str:
    return "{head}".join(part.replace("{head}", "{tail}") for part in wording.split("{tail}"))


def _english_patterns(words: list[str], passives: Container[str]) -> list[str]:
    """A multilingual checker understands these round the words of another language too."""
    first, phrase = words[0], " ".join(words)
    as_verb, as_noun = f"{{head}} {phrase} {{tail}}", f"{{tail}} is the {phrase} of {{head}}"
    if first in ("has", "have", "had") and words[1:]:
        return [f"{{tail}} is a {' '.join(words[1:])} of {{head}}", as_verb]
    if first in ("is", "was", "are", "were"):
        return [as_verb]
    if first in _PARTICIPLES or first.endswith("ed"):
        # "located in the administrative entity" is also tried as "located in".
        short = " ".join(words[:2]) if words[1:2] and words[1] in _PREPOSITIONS else phrase
        passive = [f"{{head}} {verb} {own} {{tail}}" for verb, own in (("was", phrase), ("is", short))]
        is_passive = first in _PARTICIPLES or words[-1] == "by" or (first in passives and len(words) > 1)
        return [*passive, as_verb] if is_passive else [as_verb, *passive] if words[1:] else [as_verb]
    if words[-1] == "of":
        return [f"{{head}} is {article} {phrase} {{tail}}" for article in ("the", "a")]
    if words[-1] in _PREPOSITIONS:
        return [as_verb, *(f"{{head}} {verb} {phrase} {{tail}}" for verb in ("is", "has"))]
    if first.endswith("s") and not first.endswith("ss"):
        return (
            [as_verb, as_noun, f"{{head}} has its {phrase} in {{tail}}"]
            if not words[1:]
            else [as_verb, f"{{head}} {first} {{tail}}", as_noun]
        )
    return [as_noun, f"{{tail}} is a {phrase} of {{head}}", as_verb]
