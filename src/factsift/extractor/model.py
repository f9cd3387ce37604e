"""The trained model, with the verbs that use it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Unpack

import polars as pl

from factsift.bags.data import open_data
from factsift.bags.from_records import RecordOptions
from factsift.bags.sources import Remembered, TextOptions, align_sources
from factsift.bags.split import count_pairs_among, folds_of
from factsift.bags.store import is_dataset, load_dataset
from factsift.errors import InputError, SettingsError, warn
from factsift.extraction.evidence import facts_table
from factsift.extraction.ranking import Selection, rank_new_facts
from factsift.extraction.scoring import score_in_chunks
from factsift.extraction.writing import optional_table, write_facts, write_table
from factsift.extractor.attention import AttentionView, find_pair, view_attention
from factsift.extractor.evaluation import Evaluation, Level, SentenceChoice, bags_to_judge, warn_of_overlap
from factsift.extractor.fact_lists import Extraction, advice_on
from factsift.extractor.prediction import predict_relations
from factsift.extractor.storage import MODEL_FILES, StoredModel, read_model, write_model
from factsift.inputs.known_facts import KnownFacts
from factsift.nn.cascade import Cascade
from factsift.nn.network import Network
from factsift.output.staging import recover, staged_folder
from factsift.paths import as_path, local_folder
from factsift.records import Dataset, Scores, StorableScorer
from factsift.review.learning import read_rejections, with_rejections
from factsift.review.verdicts import Verdict
from factsift.runtime import choose_device
from factsift.threads import computing, n_threads
from factsift.training.folds import FoldScorer, with_graph
from factsift.work.fingerprints import fingerprint
from factsift.work.job import Job, working

_NO_TYPES = "The model was trained with entity types and this data has none, which may lower its figures."


@dataclass(frozen=True, kw_only=True, repr=False)
class Model(StoredModel):
    """A trained system, complete in itself. `factsift.train`, `run` and `load` give one."""

    rejected: Sequence[Verdict] = ()  # in the run that it comes from. Never stored with the model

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
        corpus: Any,
        *,
        kb: Any = None,
        entities: Any = None,
        out: str | Path | None = None,
        top: int | None = None,
        mirrors: bool = False,
        threads: int | None = None,
        scheduler: str | None = None,
        **reading: Unpack[TextOptions],
    ) -> Extraction:
        """Find facts in a corpus. Those of `kb` are left out, and `entities` adds to the model's names.

        `scheduler` is the address of a Dask cluster to work on.
        """
        selection = Selection(top, mirrors)
        if (tagger := self.training.get("tagger")) and not reading.get("tagger"):
            warn(
                f"The model was trained with the tagger {tagger}, which is not in use. Give it with --tagger."
            )
        with (
            optional_table(out, corpus, kb, entities) as file,
            computing(threads),
            working(file, n_threads(), scheduler) as job,
        ):
            dataset = align_sources(corpus, kb, entities, job, known=self._remembered, **reading)
            if kb is not None and not dataset.relation_numbers(self.relations).any():
                raise InputError(
                    "None of the known facts' relations is one of the model's, so none could be left out",
                    f"Name them as the model does ({', '.join(self.relations[1:4])}), or leave out --kb",
                )
            dataset = with_rejections(dataset.with_relations(self.relations), self.rejected)
            scorer = (
                self.scorer if kb is None else with_graph(self.scorer, _graph_of(dataset, self.relations))
            )
            scores = score_dataset(scorer, dataset, job)
            ranked = rank_new_facts(dataset, scores.pairs, self.relations, self.threshold, selection)
            facts = facts_table(dataset, scores.support, self.relations, ranked)
            if file:
                write_facts(facts, file)
        return Extraction(facts, advice_on(dataset, len(facts), self.threshold, selection), dataset.tally)

    @cached_property
    def _remembered(self) -> Remembered:
        return Remembered(self.entities)

    def evaluate(
        self,
        data: Any,
        *,
        level: Level = "pair",
        sentences: SentenceChoice | None = None,
        predictions: str | Path | None = None,
        seed: int = 0,
        threads: int | None = None,
        **reading: Unpack[RecordOptions],
    ) -> Evaluation:
        """Score labelled data. `seed` draws the sentences of One and Two; `predictions` names a file."""
        with optional_table(predictions, data) as file, computing(threads):
            dataset = bags_to_judge(open_data(data, **reading), level, sentences, seed)
            if any(self.entities.types) and not any(dataset.entities.types):
                warn(_NO_TYPES)
            scores = self.scorer.score(dataset)
            n_trained = count_pairs_among(dataset, self.trained_pairs)
            warn_of_overlap("The data", n_trained)
            chosen = scores.pairs if level == "pair" else scores.rows
            evaluation = Evaluation(level, dataset, self.relations, chosen, self.threshold, n_trained)
            if unseen := evaluation.gold.unseen:
                warn(f"Training never saw these relations, so they count against recall: {', '.join(unseen)}")
            if file:
                write_table(evaluation.predictions, file)
        return evaluation

    def predict(self, records: Any, *, threads: int | None = None) -> pl.DataFrame:
        """The likeliest relation of each sentence on its own, which may be NA: a row for each record.

        `records` is an OpenNRE line, a list of them or a data frame, with no need for labels:
        `{"text": "Ada left Lowmere", "h": {"pos": [0, 3]}, "t": {"pos": [9, 16]}}`.
        """
        with computing(threads):
            return predict_relations(self.scorer, records)

    def attention(
        self,
        data: Any,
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
        with computing(threads):
            return view_attention(scorer, self.system, dataset, pair, relation, seed)


def score_dataset(scorer: StorableScorer | FoldScorer, dataset: Dataset, job: Job) -> Scores:
    """In bounded memory, and going on from the chunks that these very weights have scored."""

    def name() -> str:
        states = (each.state() for each in (scorer.scorers if isinstance(scorer, FoldScorer) else [scorer]))
        return fingerprint(*(fingerprint(description, *arrays.items()) for description, arrays in states))

    return score_in_chunks(scorer, dataset, job, name)


def load(model: str | Path, *, device: str = "cpu") -> Model:
    """Open a saved model. From a run's folder, it also has the run's known facts and rejections."""
    place, folder = choose_device(device), as_path(model)
    recover(folder)
    is_run = not (folder / MODEL_FILES[0]).is_file() and (folder / "model").is_dir()
    with local_folder(folder / "model" if is_run else folder) as here:
        loaded = Model(**read_model(here))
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
