"""`run`: the whole job, from raw text and a knowledge base to ranked new facts."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
import torch

from factsift.api.model import Model
from factsift.api.options import ListOptions, RecipeOptions, RunOptions, part_of
from factsift.api.run_folder import LEARNED, read_learned
from factsift.api.saved_run import RUN_FILES, Run, run_metrics, write_run
from factsift.core.devices import choose_device
from factsift.core.errors import require_known
from factsift.core.output.staging import output_folder
from factsift.core.paths import Source, as_path, without_folder
from factsift.core.records import Dataset, Scores
from factsift.core.threads import n_threads, thread_pool
from factsift.core.work.job import Job, start_job
from factsift.dataset.align import require_matches
from factsift.dataset.sources import TextOptions, align_sources
from factsift.dataset.statistics import advice_on_relations
from factsift.evaluation.known_facts import rank_by_relation
from factsift.evaluation.ranking import RankMetrics
from factsift.facts.advice import advice_on
from factsift.facts.candidates import Listing
from factsift.facts.cuts import with_thresholds
from factsift.facts.listing import Lister
from factsift.kb.relations import relations_of
from factsift.kb.schema import read_schema
from factsift.reviewing.learning import apply_verdicts
from factsift.reviewing.verdicts import read_verdicts
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.checking.choice import CheckerChoice
from factsift.systems.documents.reading import learn_documents
from factsift.systems.scoring import score_dataset
from factsift.systems.training.data import sample_for
from factsift.systems.training.folds import train_folds, with_graph
from factsift.systems.training.recipe import Recipe, choose_recipe
from factsift.systems.training.trainer import resuming_trainer


def run(
    corpus: Source,
    kb: Source | None = None,
    *,
    entities: Source | None = None,
    out: str | Path | None = None,
    verdicts: Source | None = None,
    **options: Unpack[RunOptions],
) -> Run:
    """Learn from the facts of `kb`, and rank the facts that the corpus states and `kb` lacks.

    `corpus` is a file or folder, a list of those, a list of texts or dicts, or a data frame. `kb` is a table
    of head, relation and tail, and `entities` one of id and name: a file, a list of tuples or a data frame.
    The other options are those of `factsift run --help`, with underscores. For example:

        result = factsift.run("texts/", "facts.csv", top=1000, out="results")

    `verdicts` is a filled-in review table, whose yes and no are trusted labels. The folder `out` remembers
    them for its later runs, and lets a run that was stopped go on.
    """
    require_known(options, RunOptions)
    start, listing = time.perf_counter(), Listing(**part_of(options, ListOptions))
    recipe = choose_recipe(options.get("system"), **part_of(options, RecipeOptions))
    device, text = choose_device(options.get("device", "cpu")), part_of(options, TextOptions)
    encoding = text.get("table_encoding") or text.get("encoding", "utf-8")
    given = [] if verdicts is None else read_verdicts(verdicts, encoding)
    schema, choice = (
        read_schema(options.get("schema"), encoding),
        CheckerChoice.of(options.get("checker"), device),
    )
    if entities is None and text.get("names") is None:
        text["names"] = "proposed"
    with (
        output_folder(out, (*RUN_FILES, LEARNED), corpus, kb, entities, verdicts) as stage,
        thread_pool(options.get("threads")),
        start_job(stage, n_threads(), options.get("scheduler")) as job,
    ):
        dataset = align_sources(
            corpus, kb, entities, job, schema=schema, with_windows=recipe.table_epochs > 0, **text
        )
        job = job.on(device)
        require_matches(dataset)
        dataset, learned = apply_verdicts(dataset, given, read_learned(out))
        model, extended, scores, rankings = _train_and_score(recipe, device, dataset, job, text.get("tagger"))
        lister = Lister.start(model, extended, scores, schema, choice, job)
        facts, doubts = lister.facts(listing), lister.doubts()
        model = replace(lister.finished(model), rejected=[each for each in learned if each.verdict == "no"])
        metrics = run_metrics(model, extended, rankings, facts, doubts, time.perf_counter() - start)
        advice = advice_on(lister, len(facts), listing) + advice_on_relations(extended)
        result = Run(facts, advice, doubts, metrics, model, dataset, learned)
        if stage and out is not None:
            write_run(result, stage, as_path(out))
    return result


def _train_and_score(
    recipe: Recipe, device: torch.device, dataset: Dataset, job: Job, tagger: str | None
) -> tuple[Model, Dataset, Scores, list[RankMetrics]]:
    """Every pair is scored by a fold that never trained on it, so the known facts serve as the dev set."""
    sample = sample_for(recipe, dataset, dataset.tally)
    scorer = train_folds(resuming_trainer(recipe, device, job, sample), sample)
    scorer = with_graph(scorer, KnownFacts.of(dataset))
    stage, dataset, scores = learn_documents(
        recipe, scorer, dataset, score_dataset(scorer, dataset, job), job
    )
    rankings = rank_by_relation(scores.pairs, dataset.labels)
    model = Model(
        system=recipe.system,
        device=str(device),
        scorer=scorer,
        document_stage=stage,
        entities=dataset.entities,
        threshold=rankings[0].best_threshold,
        trained_pairs=np.empty(0, np.int64),
        training={"settings": recipe.describe(), "dev": rankings[0].as_dict()},
        schema=with_thresholds(relations_of(dataset), rankings),
    )
    if tagger:
        model.training["tagger"] = without_folder(tagger)
    return model, dataset, scores, rankings
