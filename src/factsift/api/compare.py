"""`compare`: several systems and seeds on the same data, side by side."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Unpack

from factsift.api.train import train_model
from factsift.bags.data import open_data
from factsift.bags.from_records import RecordOptions
from factsift.bags.overlap import shared_rows
from factsift.errors import InputError, SettingsError, TrainingError
from factsift.experiments.comparison import COMPARISON_FILES, Comparison, Trial, compare_trials
from factsift.extractor.evaluation import Level, SentenceChoice, bags_to_judge
from factsift.extractor.model import Model, load
from factsift.output.staging import optional_folder
from factsift.paths import as_path
from factsift.progress import note
from factsift.records import Dataset
from factsift.runtime import choose_device
from factsift.threads import computing
from factsift.training.config import Config
from factsift.training.data import open_training_data
from factsift.training.recipe import choose_recipe
from factsift.training.resuming import what_decides
from factsift.training.trainer import Trainer
from factsift.training.vectors import VectorSource
from factsift.work.fingerprints import fingerprint


def compare(
    train: Any,
    test: Any,
    systems: str | Sequence[str],
    *,
    out: str | Path | None = None,
    dev: Any = None,
    seeds: int = 1,
    level: Level = "pair",
    sentences: SentenceChoice | None = None,
    config: Config = None,
    vectors: str | Path | None = None,
    seed: int = 0,
    epochs: int | None = None,
    threads: int | None = None,
    device: str = "cpu",
    **reading: Unpack[RecordOptions],
) -> Comparison:
    """Train each system with `seeds` seeds from `seed` on, and judge all on the same test bags.

    Each model is saved in `out` as it finishes, and used again whenever its data and recipe are the same.
    So a stopped comparison resumes, and another `test`, `level` or `sentences` trains nothing.
    """
    names = [name for name in (systems.split(",") if isinstance(systems, str) else systems) if name.strip()]
    if not names or seeds < 1:
        raise SettingsError("A comparison needs one system or more, and one seed or more.")
    recipes = [choose_recipe(name, config, vectors, seed + i, epochs) for name in names for i in range(seeds)]
    place, trials, failures = choose_device(device), [], {}
    with optional_folder(out, COMPARISON_FILES) as folder, computing(threads):
        test = open_data(test, **reading)
        if dev is not None:
            dev = open_data(dev, **reading)
            _refuse_test_as_dev(dev, test)
        training, held_out = open_training_data(train, dev, **reading)
        judged = bags_to_judge(test, level, sentences, seed)
        source = VectorSource(training, held_out)

        for recipe in dict.fromkeys(recipes):
            home = None if out is None else as_path(out) / "models" / recipe.system / f"seed-{recipe.seed}"
            trainer = Trainer(recipe, source.vectors_for(recipe), place)
            key = fingerprint(version("factsift"), what_decides(recipe, trainer.vectors, training, held_out))
            model = _saved_model(home, key, device)
            if model is None:
                try:
                    model = train_model(trainer, training, held_out)
                except TrainingError as error:
                    failures[f"{recipe.system}, seed {recipe.seed}"] = str(error)
                    continue
                model.training["fingerprint"] = key
                if home:
                    model.save(home)
            evaluation = model.evaluate(judged, level=level, threads=threads)
            trials.append(Trial.of(recipe, model.training["seconds"], evaluation, seed))
        if not trials:
            raise TrainingError(next(iter(failures.values())))
        comparison = compare_trials(trials, failures, sentences)
        if folder:
            comparison.write(folder)
    return comparison


def _refuse_test_as_dev(dev: Dataset, test: Dataset) -> None:
    """Dev chooses the epoch and the threshold. Real splits share a few rows, so only a majority counts."""
    n_shared, n_rows = shared_rows(dev, test)
    if 2 * n_shared > n_rows:
        raise InputError(
            f"The dev data and the test data are mostly the same: {n_shared:,} of the smaller one's "
            f"{n_rows:,} sentences with a pair are in both, which would flatter the scores",
            "Give other dev data, or leave out --dev to hold out a part of the training data",
        )


def _saved_model(home: Path | None, key: str, device: str) -> Model | None:
    try:
        model = home and load(home, device=device)
    except InputError:
        return None
    if not model or model.training.get("fingerprint") != key:
        return None
    note(f"Already trained: {home}")
    return model
