"""Noticing that a corpus counts its offsets in another way: from 1, or in tokens or bytes."""

from factsift.core.tally import Tally
from factsift.formats.corpora.documents import GivenMention
from factsift.formats.items import Origin

_FEW = 3
# A name may well end inside a word, before an inflection, but seldom starts there.
_MAX_SHARE_OF_STARTS, _MAX_SHARE_OF_ENDS = 0.1, 0.8


class OffsetCheck:
    def __init__(self, tally: Tally) -> None:
        self._tally, self._n_mentions, self._n_starts, self._n_ends = tally, 0, 0, 0
        self._first: tuple[str, Origin, int] | None = None

    def add(self, text: str, mentions: tuple[GivenMention, ...], origin: Origin, number: int) -> None:
        self._n_mentions += len(mentions)
        for start, end, _, _ in mentions:
            cuts_start, cuts_end = _cuts_a_word(text, start), _cuts_a_word(text, end)
            if cuts_start or cuts_end:
                self._n_starts, self._n_ends = self._n_starts + cuts_start, self._n_ends + cuts_end
                self._first = self._first or (text[start:end][:40], origin, number)
                self._tally.count("given mentions that start or end inside a word")

    def finish(self) -> None:
        shares = (self._n_starts, _MAX_SHARE_OF_STARTS), (self._n_ends, _MAX_SHARE_OF_ENDS)
        if self._first and any(n > max(_FEW, share * self._n_mentions) for n, share in shares):
            covered, origin, number = self._first
            raise origin.error(
                f"the offsets of {max(self._n_starts, self._n_ends):,} of {self._n_mentions:,} mentions fall "
                f"inside a word, as those of {covered!r} do",
                "Count code points from 0 with the end excluded, and not tokens or bytes",
                number,
            )


def _cuts_a_word(text: str, at: int) -> bool:
    """Only in scripts with letter case. The others write no spaces, or join small words to a name."""
    return 0 < at < len(text) and text[at].islower() and (text[at - 1].islower() or text[at - 1].isupper())
