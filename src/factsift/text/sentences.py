"""Where sentences begin."""

import re

import sentencex

from factsift.text.words import FUNCTION_WORDS

_LINE_BREAK = re.compile(r"\n\s*")
_BULLET = re.compile(r"[-*•|#]\s|\d{1,3}[.)]\s")
_WRAPPED_WIDTHS = range(50, 121)


def sentence_starts(text: str) -> list[int]:
    """The offsets at which a sentence may begin, in order, from 0 up to and including `len(text)`."""
    starts = {0, len(text)}
    starts.update(found["start_index"] for found in sentencex.get_sentence_boundaries("en", text))
    n_breaks = text.count("\n")
    one_to_a_line = n_breaks > 2 and n_breaks > 10 * sum(map(text.count, ".!?。"))
    line_start = 0
    for gap in _LINE_BREAK.finditer(text):
        line, following = text[line_start : gap.start()].rstrip(), text[gap.end() : gap.end() + 5]
        if one_to_a_line or gap[0].count("\n") > 1 or _ends_sentence(line, following):
            starts.add(gap.end())
        line_start = gap.end()
    return sorted(starts)


def _ends_sentence(line: str, following: str) -> bool:
    """sentencex takes a single line break for a space, which is wrong after a heading or in a list."""
    if line.endswith((" .", "|")) or _BULLET.match(following):
        return True
    if not line or len(line) in _WRAPPED_WIDTHS or not following[:1].isupper():
        return False
    last_word = line.rsplit(None, 1)[-1]
    return line[-1] not in ",.-&" and not last_word.islower() and last_word.lower() not in FUNCTION_WORDS
