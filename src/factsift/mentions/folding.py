"""Text in a form in which the ways of writing one name look alike, with the way back to the original."""

import re
from dataclasses import dataclass
from functools import cache
from unicodedata import normalize

import numpy as np
import regex

from factsift.core.arrays import Array
from factsift.core.tokens import UNSPACED

# A character continues a word if one of its low four bits is among the high four of the character before.
_LETTER, _KATAKANA, _THAI, _ANY = 1, 2, 4, 8
_SPACE, _INVISIBLE, _OTHER = 0, _LETTER, _ANY << 4
_OPTIONAL = r"\u0591-\u05bd\u05bf\u05c1\u05c2\u05c7\u0640\u064b-\u065f\u0670"  # Hebrew and Arabic vowel marks
_KINDS = {
    rf"[[\p{{L}}\p{{N}}]--[{UNSPACED}]]": _OTHER | _LETTER << 4 | _LETTER,
    r"[\p{Katakana}ーｰ]": _OTHER | _KATAKANA << 4 | _KATAKANA,
    r"[ก-ฮ]": _OTHER | _THAI,
    r"[เ-ไ]": _OTHER | _THAI << 4,  # these vowels stand before their consonant
    r"\p{M}": _OTHER | _LETTER << 4 | _ANY,
    rf"[[\p{{M}}&&[{UNSPACED}]]ะาำ]": _OTHER | _ANY,
    r"[\u3099\u309aﾞﾟ]": _OTHER | _KATAKANA << 4 | _ANY,
    rf"[\p{{Cf}}\p{{Variation_Selector}}\x10-\x19{_OPTIONAL}]": _INVISIBLE,
    r"[\s_]": _SPACE,
}
_LOOK_ALIKES = {"'": "‘’ʼ`´′", '"': "“”„", "-": "‐‑‒–−", "·": "・･‧•", "σ": "ς", "i": "ı"}
_LOOK_ALIKES |= {"\u0627": "أإآٱ", "ي": "ىی", "\u0647": "ة", "ك": "ک"}  # Arabic writers use either
_STRESS = re.compile("(?<=[аеёиоуыэюяієї])[\u0300\u0301]", re.IGNORECASE)
_UNREAD = regex.compile(rf"[\p{{Cf}}{_OPTIONAL}]|-\r?\n *(?=\p{{Ll}})")
_BROKEN_WORD = re.compile(r"-(?<=[^\W\d]-)\r?\n *(?=[^\W\dA-Z])")
_WIDTH_FORMS = range(0xFF01, 0xFFA0)
_N_CODES = 0x32400  # no later code point is a letter
_DOUBLE_LETTERS = "ßẞﬀﬁﬂﬃﬄĳĲ"
_TWO_IN_ONE = re.compile(f"[{_DOUBLE_LETTERS}]")


@dataclass(frozen=True)
class Folded:
    """Lower case, with plain quotes and hyphens, and no spaces.

    The first letter of each word has a form of its own, so a search cannot begin inside a word.
    """

    text: str
    origins: Array  # (len(text),): the place of each character in the original
    inside_word: bytes  # (len(original) + 1,): whether a cut before this character would split a word


def fold(text: str) -> Folded:
    replacements, kinds_of_codes = _tables()
    n_characters, places = len(text), None
    if "\u0301" in text or "\u0300" in text:
        text = _STRESS.sub("\xad", text)
    if not text.isascii() and any(map(text.__contains__, _DOUBLE_LETTERS)):  # faster than the pattern
        sizes, doubles = np.ones(len(text), np.intp), [found.start() for found in _TWO_IN_ONE.finditer(text)]
        sizes[doubles] = [len(_spelt_out(text[place])) for place in doubles]
        places = np.arange(len(text)).repeat(sizes)
        text = _TWO_IN_ONE.sub(lambda found: _spelt_out(found[0]), text)
    codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.intp)
    kinds = kinds_of_codes.take(codes, mode="clip")
    if _INVISIBLE in kinds.tobytes():
        visible = np.flatnonzero(kinds != _INVISIBLE)
        codes, kinds, places = codes[visible], kinds[visible], visible if places is None else places[visible]
    continues = np.zeros(len(codes) + 1, bool)
    np.not_equal(kinds[:-1] >> 4 & kinds[1:], 0, out=continues[1:-1])
    origins = (kinds != _SPACE).nonzero()[0]
    codes += codes
    codes += continues[:-1]
    folded = str(replacements.take(codes.take(origins)).data, "utf-32-le")
    if places is not None:
        origins, continues = places[origins], continues[places.searchsorted(np.arange(n_characters + 1))]
    return Folded(folded, origins, continues.tobytes())


def with_whole_words(text: str) -> str:
    """Soft hyphens take the place of a hyphen and a line break inside a word, so no offset changes."""
    return (
        _BROKEN_WORD.sub(lambda gap: "\xad" * len(gap[0]), text) if "-\n" in text or "-\r" in text else text
    )


def unmarked(name: str) -> str:
    """With composed accents, and without stress, vowel marks or a hyphen that only ends a line."""
    return normalize("NFC", _UNREAD.sub("", _STRESS.sub("", name)))


def fold_names(names: list[str]) -> list[str]:
    """Many names in each call of `fold`: a call for each would take most of a minute for a million."""
    batches = (names[start : start + 20_000] for start in range(0, len(names), 20_000))
    joined = ("\0".join(name.replace("\0", "") for name in batch) for batch in batches)
    return [key for text in joined for key in fold(text).text.split("\0")]


def _spelt_out(character: str) -> str:
    return normalize("NFKC", character).casefold()


@cache
def _tables() -> tuple[Array, Array]:
    """What replaces each code point at the start of a word and inside one, in turn; and its kind."""
    characters = np.arange(_N_CODES, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    kinds = np.full(_N_CODES, _OTHER, np.uint8)
    for pattern, kind in _KINDS.items():
        for run in regex.finditer(f"{pattern}+", characters, flags=regex.V1):
            kinds[run.start() : run.end()] = kind
    inside = np.arange(0x110000, dtype="<u4")
    inside[0xD800:0xE000] = 0xFFFD
    for capital in regex.findall(r"\p{Changes_When_Lowercased}", characters):
        inside[ord(capital)] = ord(capital.lower()[0])
    inside[_WIDTH_FORMS] = [ord(normalize("NFKC", chr(code)).lower()) for code in _WIDTH_FORMS]
    for plain, others in _LOOK_ALIKES.items():
        codes = [ord(other) for other in others]
        inside[codes], kinds[codes] = ord(plain), kinds[ord(plain)]
    # First letters move to unused code points. ASCII stays ASCII, which is searched faster.
    first, letters = inside.copy(), np.flatnonzero(kinds & _LETTER)
    first[letters] = np.where(inside[letters] < 0x80, inside[letters] - 0x20, inside[letters] + 0x40000)
    return np.column_stack([first, inside]).ravel(), kinds
