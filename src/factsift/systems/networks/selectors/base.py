"""What every selector is."""

from dataclasses import dataclass

from torch import Tensor, nn

from factsift.systems.batching.batch import Bags
from factsift.systems.networks.dropout import Dropout
from factsift.systems.networks.products import product
from factsift.systems.networks.segments import Segments
from factsift.systems.settings import Settings


@dataclass(frozen=True)
class SentenceAttention:
    """How one bag's sentences match each relation, and the weights that follow: `(n_rows, n_relations)`."""

    similarities: Tensor
    weights: Tensor


class Selector(nn.Module):
    """Turns the vectors of a bag's sentences into relation scores.

    Training calls `logits`. Scoring never sees a label, and has two stages, so that a bag of any size needs
    little memory: `read` shrinks each sentence to a few numbers, and `score_bags` combines those. Unless a
    selector says otherwise, a bag's score is the largest of its sentences' probabilities.
    """

    judges_wording = False  # whether it has `score_wording`

    def __init__(self, width: int, n_relations: int, settings: Settings) -> None:
        super().__init__()
        self.output = nn.Linear(width, n_relations)
        self.dropout = Dropout(settings.dropout)

    def logits(self, sentences: Tensor, bags: Bags) -> Tensor:
        """`(n_rows, width)` to `(n_bags, n_relations)`, or a row for each superbag where there are some."""
        raise NotImplementedError

    def classify(self, vectors: Tensor) -> Tensor:
        """The output layer, with dropout on its input (Yang, Eq. 15; Yuan, Eq. 2)."""
        return product(self.dropout(vectors), self.output.weight, training=self.training) + self.output.bias

    def read(self, sentences: Tensor) -> Tensor:
        return self.output(sentences)

    def score_rows(self, readings: Tensor) -> Tensor:
        """`(n_rows, n_relations)`, from 0 to 1."""
        return readings.softmax(1)

    def score_wording(self, readings: Tensor) -> Tensor:
        """`score_rows`, blind to the names."""
        raise NotImplementedError

    def score_bags(self, readings: Tensor, bags: Segments) -> Tensor:
        """`(n_bags, n_relations)`, from 0 to 1."""
        return bags.max(self.score_rows(readings))

    def attention(self, sentences: Tensor) -> SentenceAttention | None:
        """For the sentences of one bag, if the selector has sentence attention."""
        return None
