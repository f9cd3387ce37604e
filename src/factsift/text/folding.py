"""Text in a form in which the ways of writing one name look alike, with the way back to the original."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import regex

from factsift.records import Array
from factsift.text.tokens import UNSPACED

_OTHER, _LETTER, _MARK, _SPACE, _INVISIBLE = range(5)
_KINDS = {
    _LETTER: rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]+",
    _MARK: r"\p{M}+",
    _SPACE: r"[\s_]+",
    _INVISIBLE: r"[\p{Cf}\p{Variation_Selector}]+",
}
_LOOK_ALIKES = {"'": "‘’ʼ`´′", '"': "“”„", "-": "‐‑‒–−", "σ": "ς", "i": "ı"}
_N_CODES = 0x32400  # no later code point is a letter


@dataclass(frozen=True)
class Folded:
    """Lower case, plain quotes and hyphens, and a single space only where it parts two words."""

    text: str
    origins: Array  # (len(text),): the place of each character in the original
    inside_word: bytes  # (len(text) + 1,): whether a cut before this character would split a word


def fold(text: str) -> Folded:
    replacements, kinds_of_codes = _tables()
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    kinds = kinds_of_codes.take(codes, mode="clip")
    keep = kinds < _SPACE
    in_word = (kinds == _LETTER) | (kinds == _MARK)
    if len(gaps := np.flatnonzero(~keep)):
        # Each run of spaces and invisible characters leaves one space, if it has one and parts two words.
        opens = np.flatnonzero(np.diff(gaps, prepend=-2) > 1)
        first, last = gaps[opens], gaps[np.append(opens[1:] - 1, -1)]
        has_space = np.minimum.reduceat(kinds[gaps], opens) == _SPACE
        padded = np.append(in_word, False)
        keep[first[has_space & padded[first - 1] & padded[last + 1]]] = True
    origins = np.flatnonzero(keep)
    inside_word = np.zeros(len(origins) + 1, bool)
    in_word, kinds = in_word[origins], kinds[origins]
    inside_word[1:-1] = (in_word[:-1] & in_word[1:]) | (kinds[1:] == _MARK)
    return Folded(replacements[codes[origins]].tobytes().decode("utf-32-le"), origins, inside_word.tobytes())


@cache
def _tables() -> tuple[Array, Array]:
    """For each code point, what replaces it and its kind."""
    characters = np.arange(_N_CODES, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.full(_N_CODES, _OTHER, np.uint8)
    for kind, pattern in _KINDS.items():
        for run in regex.finditer(pattern, characters, flags=regex.V1):
            kinds[run.start() : run.end()] = kind
    replacements = np.arange(0x110000, dtype="<u4")
    for capital in regex.findall(r"\p{Changes_When_Lowercased}", characters):
        replacements[ord(capital)] = ord(capital.lower()[0])
    replacements[np.flatnonzero(kinds >= _SPACE)] = ord(" ")
    for plain, others in _LOOK_ALIKES.items():
        codes = [ord(other) for other in others]
        replacements[codes], kinds[codes] = ord(plain), kinds[ord(plain)]
    return replacements, kinds
