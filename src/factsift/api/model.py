"""The trained model, with the verbs that use it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Unpack

import polars as pl

from factsift.api.evaluate import evaluate
from factsift.api.fact_lists import Extraction
from factsift.api.options import ExtractOptions, ListOptions, part_of
from factsift.core.devices import choose_device
from factsift.core.errors import InputError, SettingsError, require_known, warn
from factsift.core.output.staging import recover, staged_folder
from factsift.core.paths import Source, as_path, local_folder
from factsift.core.records import Dataset
from factsift.core.threads import n_threads, thread_pool
from factsift.core.work.job import start_job
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.opening import open_data
from factsift.dataset.sources import ModelEntities, TextOptions, align_sources
from factsift.dataset.split import folds_of
from factsift.dataset.store import is_dataset, load_dataset
from factsift.evaluation.labelled_data import (
    Evaluation,
    Level,
    SentenceChoice,
)
from factsift.facts.advice import advice_on
from factsift.facts.candidates import Listing
from factsift.facts.listing import Lister
from factsift.formats.writing import output_table, write_facts
from factsift.kb.schema import read_schema
from factsift.mentions.taggers import can_load_by_name
from factsift.reviewing.learning import read_rejections, with_rejections
from factsift.reviewing.verdicts import Verdict
from factsift.systems.attention import AttentionView, find_pair, view_attention
from factsift.systems.batching.known_facts import KnownFacts
from factsift.systems.checking.choice import CheckerChoice
from factsift.systems.documents.reading import read_documents
from factsift.systems.networks.cascade import Cascade
from factsift.systems.networks.network import Network
from factsift.systems.prediction import predict_relations
from factsift.systems.scoring import score_dataset
from factsift.systems.storage import MODEL_FILES, StoredModel, read_model, write_model
from factsift.systems.training.folds import with_graph


@dataclass(frozen=True, kw_only=True, repr=False)
class Model(StoredModel):
    """A trained system, complete in itself. `factsift.train`, `run` and `load` give one."""

    rejected: Sequence[Verdict] = ()  # in the run that it comes from. Never stored with the model
    device: str = "cpu"

    def __repr__(self) -> str:
        return (
            f"Model(system={self.system!r}, relations={len(self.relations) - 1}, folds={len(self.scorers)})"
        )

    @property
    def relations(self) -> list[str]:
        """NA first."""
        return self.scorer.relations

    def save(self, out: str | Path) -> None:
        with staged_folder(as_path(out), MODEL_FILES) as stage:
            write_model(self, stage)

    def extract(
        self,
        corpus: Source,
        *,
        kb: Source | None = None,
        entities: Source | None = None,
        out: str | Path | None = None,
        **options: Unpack[ExtractOptions],
    ) -> Extraction:
        """Find facts in a corpus. Those of `kb` are left out, and `entities` adds to the model's names."""
        require_known(options, ExtractOptions)
        listing, text = Listing(**part_of(options, ListOptions)), part_of(options, TextOptions)
        schema = read_schema(
            options.get("schema"), text.get("table_encoding") or text.get("encoding", "utf-8")
        )
        choice = CheckerChoice.of(options.get("checker"), choose_device(self.device))
        tagger = self.entities.tagger or self.training.get("tagger")
        if tagger and not text.get("tagger"):
            if can_load_by_name(tagger) and not text.get("names"):
                text["tagger"] = tagger
            else:
                warn(f"The model has the tagger {tagger}, which is not in use. Give it with --tagger.")
        with (
            output_table(out, corpus, kb, entities) as file,
            thread_pool(options.get("threads")),
            start_job(file, n_threads(), options.get("scheduler")) as job,
        ):
            stage, known = self.document_stage, self._known_entities
            dataset = align_sources(
                corpus, kb, entities, job, known=known, schema=schema, with_windows=bool(stage), **text
            )
            job = job.on(self.device)
            if kb is not None and not dataset.relation_numbers(self.relations).any():
                raise InputError(
                    "None of the known facts' relations is one of the model's, so none could be left out",
                    f"Name them as the model does ({', '.join(self.relations[1:4])}), or leave out --kb",
                )
            dataset = with_rejections(dataset.with_relations(self.relations), self.rejected)
            scorer = (
                self.scorer if kb is None else with_graph(self.scorer, _graph_of(dataset, self.relations))
            )
            dataset, scores = read_documents(stage, dataset, score_dataset(scorer, dataset, job), job)
            answers = choice.answers_on(dataset.sentences, job, self.checker)
            lister = Lister.start(self, dataset, scores, schema, answers, choice.is_off)
            facts = lister.facts(listing)
            if file:
                write_facts(facts, file, dataset.entities.value_types)
        return Extraction(facts, advice_on(lister, len(facts), listing), dataset.tally)

    @cached_property
    def _known_entities(self) -> ModelEntities:
        return ModelEntities(self.entities)

    def evaluate(
        self,
        data: Source | Dataset,
        *,
        level: Level = "pair",
        sentences: SentenceChoice | None = None,
        predictions: str | Path | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Unpack[RecordOptions],
    ) -> Evaluation:
        """Score labelled data. `seed` draws the sentences of One and Two; `predictions` names a file."""
        return evaluate(
            self,
            data,
            level=level,
            sentences=sentences,
            predictions=predictions,
            seed=seed,
            threads=threads,
            **reading,
        )

    def predict(self, records: Source, *, threads: int | None = None) -> pl.DataFrame:
        """The likeliest relation of each sentence on its own, which may be NA: a row for each record.

        `records` is an OpenNRE line, a list of them or a data frame, with no need for labels:
        `{"text": "Ada left Lowmere", "h": {"pos": [0, 3]}, "t": {"pos": [9, 16]}}`.
        """
        with thread_pool(threads):
            return predict_relations(self.scorer, records)

    def attention(
        self,
        data: Source | Dataset,
        head: str,
        tail: str,
        *,
        relation: str | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Unpack[RecordOptions],
    ) -> AttentionView:
        """The weights of a pair's words, sentences and bag. `head` and `tail` are ids or names."""
        dataset = open_data(data, **reading)
        pair = find_pair(dataset, head, tail)
        scorer = self.scorers[folds_of(dataset, len(self.scorers))[pair]]
        if not isinstance(scorer, Network | Cascade):
            raise SettingsError(f"{self.system} has no attention. Train a neural system, such as bigru+2att.")
        with thread_pool(threads):
            return view_attention(scorer, self.system, dataset, pair, relation, seed)


def load(model: str | Path, *, device: str = "cpu") -> Model:
    """Open a saved model. From a run's folder, it also has the run's known facts and rejections."""
    place, folder = choose_device(device), as_path(model)
    recover(folder)
    is_run = not (folder / MODEL_FILES[0]).is_file() and (folder / "model").is_dir()
    with local_folder(folder / "model" if is_run else folder) as here:
        loaded = Model(**read_model(here), device=device)
    loaded.move_to(place)
    if not is_run:
        return loaded
    scorer = loaded.scorer
    if is_dataset(folder / "dataset"):
        scorer = with_graph(scorer, _graph_of(load_dataset(folder / "dataset"), loaded.relations))
    return replace(loaded, scorer=scorer, rejected=read_rejections(folder))


def _graph_of(dataset: Dataset, relations: list[str]) -> KnownFacts:
    """The known facts of these relations."""
    facts = dataset.with_relations(relations).facts
    return KnownFacts.of(replace(dataset, relations=relations, facts=facts[facts[:, 1] < len(relations)]))


def extract(
    model: Model | str | Path,
    corpus: Source,
    *,
    kb: Source | None = None,
    entities: Source | None = None,
    out: str | Path | None = None,
    device: str = "cpu",
    **options: Unpack[ExtractOptions],
) -> Extraction:
    """`Model.extract`. A folder is loaded onto `device` first."""
    return opened(model, device).extract(corpus, kb=kb, entities=entities, out=out, **options)


def opened(model: Model | str | Path, device: str) -> Model:
    return model if isinstance(model, Model) else load(model, device=device)
