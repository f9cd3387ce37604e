"""`run`: the whole job, from raw text and a knowledge base to ranked new facts."""

import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl

from factsift.api.align import align
from factsift.api.inspect import relation_table
from factsift.api.results import LEARNED, RESULT_FILES, SHEET, read_learned, write_results
from factsift.bags.sources import TextOptions
from factsift.bags.store import DATASET_FILES, save_dataset
from factsift.evaluation.held_out import Gold
from factsift.evaluation.ranking import Curve, rank_metrics
from factsift.extraction.ranking import Selection
from factsift.extraction.writing import is_from_rdf, write_facts
from factsift.extractor.attention import with_word_weights
from factsift.extractor.model import Model
from factsift.extractor.storage import MODEL_FILES, write_model
from factsift.output import optional_folder, spare_name
from factsift.records import Array, Dataset, Scores
from factsift.report.notebook import facts_html
from factsift.review.doubts import doubts_table
from factsift.review.learning import apply_verdicts, without_rejected
from factsift.review.sampling import draw_review
from factsift.review.sheet import write_doubts, write_sheet, write_verdicts
from factsift.review.verdicts import read_verdicts
from factsift.runtime import choose_device, computing
from factsift.training.config import Config
from factsift.training.folds import train_folds
from factsift.training.recipe import choose_recipe
from factsift.training.trainer import Trainer
from factsift.training.vectors import VectorSource

# The review file is not among these: its name is chosen last, when it is known whether it was filled in.
RUN_FILES = (
    *RESULT_FILES,
    "facts.nt",
    "doubts.csv",
    "doubts.jsonl",
    *(f"model/{name}" for name in MODEL_FILES),
    *(f"dataset/{name}" for name in DATASET_FILES),
)
_RELATION_CURVE_POINTS = 20


@dataclass(frozen=True)
class Run:
    """`facts` has the new facts, best first, each with its `evidence`. `metrics` is as in `metrics.json`.

    `doubts` has the known facts, those with the least support in the text first.
    """

    facts: pl.DataFrame
    doubts: pl.DataFrame = field(repr=False)
    metrics: dict[str, Any] = field(repr=False)
    model: Model
    dataset: Dataset = field(repr=False)

    def write(self, stage: Path, out: Path) -> None:
        """Write to `stage` the files that will move into `out`."""
        review = self.metrics["review"]
        review["file"] = spare_name(out / SHEET)
        write_sheet(self.facts, review["facts"], stage / review["file"])
        write_results(stage, self.facts, self.doubts, self.metrics)
        if is_from_rdf(self.dataset.relations):
            write_facts(self.facts, stage / "facts.nt")
        write_doubts(self.doubts, stage / "doubts.csv")
        write_facts(self.doubts, stage / "doubts.jsonl")
        write_model(self.model, stage / "model")
        save_dataset(self.dataset, stage / "dataset")

    def _repr_html_(self) -> str:
        return facts_html(self.facts)


def run(
    corpus: Any,
    kb: Any = None,
    *,
    entities: Any = None,
    out: str | Path | None = None,
    verdicts: Any = None,
    top: int | None = None,
    mirrors: bool = False,
    system: str | None = None,
    config: Config = None,
    vectors: str | Path | None = None,
    seed: int = 0,
    epochs: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    **reading: Unpack[TextOptions],
) -> Run:
    """Learn from the facts of `kb`, and rank the facts that the corpus states and `kb` lacks.

    Every pair is scored by a model that never trained on it. The known facts, scored that way, are the dev
    set: they give the figures, and the threshold that ends the list unless `top` does.

    `verdicts` is a filled-in review table, whose yes and no are trusted labels. The folder `out` remembers
    them for its later runs.
    """
    start, selection = time.perf_counter(), Selection(top, mirrors)
    recipe, place = choose_recipe(system, config, vectors, seed, epochs), choose_device(device)
    encoding = reading.get("table_encoding") or reading.get("encoding", "utf-8")
    given = [] if verdicts is None else read_verdicts(verdicts, encoding)
    inputs = corpus, kb, entities, verdicts
    with optional_folder(out, (*RUN_FILES, LEARNED), *inputs) as stage, computing(threads):
        dataset = align(corpus, kb, entities=entities, threads=threads, **reading)
        dataset, learned = apply_verdicts(dataset, given, read_learned(out))
        model, scores, curve = _learn(
            Trainer(recipe, VectorSource(dataset).vectors_for(recipe), place), dataset
        )
        facts, doubts = _rank(model, dataset, scores, selection)
        metrics = {
            "system": recipe.system,
            "new_facts": len(facts),
            **asdict(dataset.tally),
            **model.training,
            "relations": _relation_figures(dataset, scores.pairs, facts),
            "curve": asdict(curve),
            "review": asdict(draw_review(facts, doubts, seed)),
            "seconds": round(time.perf_counter() - start, 1),
        }
        result = Run(facts, doubts, metrics, model, dataset)
        if stage and out is not None:
            result.write(stage, Path(out))
            if learned:
                write_verdicts(learned, stage / LEARNED)
    return result


def _learn(trainer: Trainer, dataset: Dataset) -> tuple[Model, Scores, Curve]:
    """The model, its scores for the dataset, and their curve on the known facts."""
    scorer = train_folds(trainer, dataset)
    scores = scorer.score(dataset)
    dev = Gold.of_pairs(dataset, scorer.relations).rank_at_best(scores.pairs)
    model = Model(
        system=trainer.recipe.system,
        scorer=scorer,
        entities=dataset.entities,
        threshold=dev.best_threshold,
        trained_pairs=np.empty(0, np.int64),
        training={"settings": trainer.recipe.describe(), "dev": dev.as_dict()},
    )
    return model, scores, dev.curve


def _rank(model: Model, dataset: Dataset, scores: Scores, selection: Selection) -> list[pl.DataFrame]:
    """The new facts, and the doubts."""
    facts = model.new_facts(dataset, without_rejected(scores, dataset), selection)
    return [
        with_word_weights(table, dataset, model.scorers) for table in (facts, doubts_table(dataset, scores))
    ]


def _relation_figures(dataset: Dataset, scores: Array, facts: pl.DataFrame) -> list[dict[str, Any]]:
    n_new, figures = dict(facts["relation"].value_counts().iter_rows()), relation_table(dataset).to_dicts()
    gold = Gold.of_pairs(dataset, dataset.relations)
    for figure, own_scores, hits in zip(figures, scores.T[1:], gold.hits.T, strict=True):
        ranking = rank_metrics(own_scores, hits, figure["matched"])
        n_points = len(ranking.curve.recall)
        points = np.linspace(0, n_points - 1, min(n_points, _RELATION_CURVE_POINTS), dtype=int)
        figure["auc"] = ranking.auc if figure["matched"] else None
        figure["new"] = n_new.get(figure["relation"], 0)
        figure["curve"] = {
            name: np.round(values, 4)[points].tolist() for name, values in vars(ranking.curve).items()
        }
    return figures
