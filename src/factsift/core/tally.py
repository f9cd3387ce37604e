"""The counts that every stage keeps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace


@dataclass
class Tally:
    """What was read and kept, and what was dropped, by reason. Keys are phrases that a person can read."""

    counts: dict[str, int] = field(default_factory=dict)
    dropped: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)  # the first few of each reason

    def count(self, what: str, n: int = 1) -> None:
        self.counts[what] = self.counts.get(what, 0) + int(n)

    def drop(self, reason: str, n: int = 1, *, examples: Sequence[str] = ()) -> None:
        if n:
            self.dropped[reason] = self.dropped.get(reason, 0) + int(n)
        if n and examples:
            self.examples[reason] = [*self.examples.get(reason, []), *examples][:3]

    def add(self, later: Tally) -> None:
        for what, n in later.counts.items():
            self.count(what, n)
        for reason, n in later.dropped.items():
            self.drop(reason, n, examples=later.examples.get(reason, ()))

    def take(self) -> Tally:
        """What has been counted so far. This tally starts afresh."""
        taken = replace(self)
        self.counts, self.dropped, self.examples = {}, {}, {}
        return taken
