"""`run`: the whole job, from raw text and a knowledge base to ranked new facts."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import polars as pl

from factsift.api.learning import Learning
from factsift.api.options import ListOptions, RecipeOptions, RunOptions, part_of
from factsift.api.run_folder import EarlierRuns
from factsift.api.saved_run import RUN_FILES, Run, run_metrics, warn_of_edited_schema, write_run
from factsift.api.weekly import kept_model, within_model
from factsift.core.devices import choose_device
from factsift.core.errors import require_known
from factsift.core.output.staging import output_folder
from factsift.core.paths import Source, as_path
from factsift.core.threads import n_threads, thread_pool
from factsift.core.work.job import start_job
from factsift.dataset.sources import TextOptions, align_sources
from factsift.dataset.statistics import advice_on_relations
from factsift.facts.advice import advice_on
from factsift.facts.candidates import Listing
from factsift.facts.listing import Lister
from factsift.kb.schema import read_schema
from factsift.reviewing.inputs import RunInputs
from factsift.reviewing.verdicts import read_verdicts
from factsift.systems.checking.choice import CheckerChoice
from factsift.systems.training.recipe import choose_recipe


def run(
    corpus: Source,
    kb: Source | None = None,
    *,
    entities: Source | None = None,
    out: str | Path | None = None,
    verdicts: Source | None = None,
    no_training: bool = False,
    **options: Unpack[RunOptions],
) -> Run:
    """Learn from the facts of `kb`, and rank the facts that the corpus states and `kb` lacks.

    `corpus` is a file or folder, a list of those, a list of texts or dicts, or a data frame. `kb` is a table
    of head, relation and tail, and `entities` one of id and name: a file, a list of tuples or a data frame.
    The other options are those of `factsift run --help`, with underscores. For example:

        result = factsift.run("texts/", "facts.csv", top=1000, out="results")

    The folder `out` keeps the verdicts given there, whose yes and no are trusted labels, and lets a run that
    was stopped go on. `verdicts` is a table of further ones. With `no_training`, the folder's model is kept.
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
        output_folder(out, RUN_FILES, corpus, kb, entities, verdicts) as stage,
        thread_pool(options.get("threads")),
        start_job(stage, n_threads(), options.get("scheduler")) as job,
    ):
        kept = kept_model(out, options, str(device)) if no_training else None
        earlier = EarlierRuns(out, encoding)
        if out is not None and not schema:
            warn_of_edited_schema(as_path(out))
        with_windows = bool(kept.document_stage) if kept else recipe.table_epochs > 0
        dataset = align_sources(corpus, kb, entities, job, schema=schema, with_windows=with_windows, **text)
        job = job.on(device)
        dataset, learned = earlier.teach(within_model(dataset, kept) if kept else dataset, given)
        answers = choice.answers_on(dataset.sentences, job, kept.checker if kept else None)
        learning = Learning(recipe, device, schema, answers, job)
        model, extended, scores, rankings = learning.reuse(kept, dataset) if kept else learning.train(dataset)
        lister = Lister.start(model, extended, scores, schema, answers, choice.is_off)
        facts, doubts = lister.facts(listing), lister.doubts()
        model = replace(lister.finished(model), rejected=[each for each in learned if each.verdict == "no"])
        metrics = run_metrics(model, extended, rankings, facts, doubts, time.perf_counter() - start)
        facts, inputs = facts.with_columns(first_run=pl.lit(1, pl.Int64)), RunInputs.of(corpus, kb, text)
        dataset = replace(dataset, tally=extended.tally)
        advice = advice_on(lister, len(facts), listing) + ([] if answers else advice_on_relations(extended))
        result = Run(facts, advice, doubts, metrics, model, dataset, learned, inputs)
        if stage and out is not None:
            result = write_run(result, stage, as_path(out))
    return result
