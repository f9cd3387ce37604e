"""`run`: the whole job, from raw text and a knowledge base to ranked new facts."""

import time
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, Unpack

import numpy as np
import polars as pl
import torch

from factsift.api.results import LEARNED, read_learned
from factsift.api.saved_run import RUN_FILES, Run, write_run
from factsift.arrays import Array
from factsift.bags.align import require_matches
from factsift.bags.sources import TextOptions, align_sources
from factsift.bags.survey import advice_on_relations, relation_table
from factsift.evaluation.ranking import Curve
from factsift.extraction.evidence import facts_table, in_batches
from factsift.extraction.figures import rank_known_facts
from factsift.extraction.ranking import Ranked, Selection, rank_new_facts
from factsift.extractor.fact_lists import advice_on
from factsift.extractor.model import Model, score_dataset
from factsift.extractor.word_weights import with_word_weights
from factsift.inputs.known_facts import KnownFacts
from factsift.output.staging import optional_folder
from factsift.paths import as_path, without_folder
from factsift.records import Dataset, Scores
from factsift.review.doubts import rank_doubts
from factsift.review.learning import apply_verdicts
from factsift.review.sampling import draw_review
from factsift.review.verdicts import read_verdicts
from factsift.runtime import choose_device
from factsift.threads import computing, n_threads
from factsift.training.config import Config
from factsift.training.data import sample_for
from factsift.training.folds import train_folds, with_graph
from factsift.training.recipe import Recipe, choose_recipe
from factsift.training.resuming import resuming_trainer
from factsift.work.job import Job, working

_RELATION_CURVE_POINTS = 20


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
    scheduler: str | None = None,
    **reading: Unpack[TextOptions],
) -> Run:
    """Learn from the facts of `kb`, and rank the facts that the corpus states and `kb` lacks.

    `corpus` is a file or folder, a list of those, a list of texts or dicts, or a data frame. `kb` is a table
    of head, relation and tail, and `entities` one of id and name: a file, a list of tuples or a data frame.
    The other options are those of `factsift run --help`, with underscores. For example:

        result = factsift.run("texts/", "facts.csv", top=1000, out="results")

    Every pair is scored by a model that never trained on it. The known facts, scored that way, are the dev
    set: they give the figures, and the threshold that ends the list unless `top` does.

    `verdicts` is a filled-in review table, whose yes and no are trusted labels. The folder `out` remembers
    them for its later runs, and lets a run that was stopped go on. `scheduler` is the address of a Dask
    cluster, for finding mentions and scoring.
    """
    start, selection = time.perf_counter(), Selection(top, mirrors)
    recipe, place = choose_recipe(system, config, vectors, seed, epochs), choose_device(device)
    encoding = reading.get("table_encoding") or reading.get("encoding", "utf-8")
    given = [] if verdicts is None else read_verdicts(verdicts, encoding)
    inputs = corpus, kb, entities, verdicts
    if entities is None and reading.get("names") is None:
        reading["names"] = "proposed"
    with (
        optional_folder(out, (*RUN_FILES, LEARNED), *inputs) as stage,
        computing(threads),
        working(stage, n_threads(), scheduler) as job,
    ):
        dataset = align_sources(corpus, kb, entities, job, **reading)
        require_matches(dataset)
        dataset, learned = apply_verdicts(dataset, given, read_learned(out))
        model, scores, curve = _learn(recipe, place, dataset, job)
        model = replace(model, rejected=[verdict for verdict in learned if verdict.verdict == "no"])
        if tagger := reading.get("tagger"):
            model.training["tagger"] = without_folder(tagger)
        new = rank_new_facts(dataset, scores.pairs, model.relations, model.threshold, selection)
        facts = _table(model, dataset, scores, new)
        doubts = _table(model, dataset, scores, rank_doubts(dataset, scores)).drop("new_entity")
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
        advice = advice_on(dataset, len(facts), model.threshold, selection) + advice_on_relations(dataset)
        result = Run(facts, advice, doubts, metrics, model, dataset, learned)
        if stage and out is not None:
            write_run(result, stage, as_path(out))
    return result


def _learn(recipe: Recipe, device: torch.device, dataset: Dataset, job: Job) -> tuple[Model, Scores, Curve]:
    """The model, its scores for the dataset, and their curve on the known facts."""
    sample = sample_for(recipe, dataset, dataset.tally)
    scorer = train_folds(resuming_trainer(recipe, device, job, sample), sample)
    scorer = with_graph(scorer, KnownFacts.of(dataset))
    scores = score_dataset(scorer, dataset, job)
    dev = rank_known_facts(scores.pairs[:, 1:], dataset.labels - [0, 1])
    model = Model(
        system=recipe.system,
        scorer=scorer,
        entities=dataset.entities,
        threshold=dev.best_threshold,
        trained_pairs=np.empty(0, np.int64),
        training={"settings": recipe.describe(), "dev": dev.as_dict()},
    )
    return model, scores, dev.curve


def _table(model: Model, dataset: Dataset, scores: Scores, ranked: Ranked) -> pl.DataFrame:
    table = facts_table(dataset, scores.support, model.relations, ranked)
    return pl.concat(
        with_word_weights(table[run], dataset.select(np.unique(ranked.pairs[run])), model.scorers)
        for run in in_batches(dataset, ranked.pairs)
    )


def _relation_figures(dataset: Dataset, scores: Array, facts: pl.DataFrame) -> list[dict[str, Any]]:
    n_new, figures = dict(facts["relation"].value_counts().iter_rows()), relation_table(dataset).to_dicts()
    for relation, figure in enumerate(figures, 1):
        known = dataset.labels[dataset.labels[:, 1] == relation] * [1, 0]
        ranking = rank_known_facts(scores[:, relation : relation + 1], known)
        n_points = len(ranking.curve.recall)
        points = np.linspace(0, n_points - 1, min(n_points, _RELATION_CURVE_POINTS), dtype=int)
        figure["auc"] = ranking.auc if figure["matched"] else None
        figure["new"] = n_new.get(figure["relation"], 0)
        figure["curve"] = {
            name: np.round(values, 4)[points].tolist() for name, values in vars(ranking.curve).items()
        }
    return figures
