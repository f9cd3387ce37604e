"""`compare`: several systems and seeds on the same data, side by side."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Unpack

from factsift.api.experiments.comparison import COMPARISON_FILES, Comparison, Trial, compare_trials
from factsift.api.model import Model, load
from factsift.api.options import RecipeOptions, TrainOptions, part_of
from factsift.api.train import train_model
from factsift.core.devices import choose_device
from factsift.core.errors import InputError, SettingsError, TrainingError, require_known
from factsift.core.output.staging import output_folder
from factsift.core.paths import Source, as_path
from factsift.core.progress import note
from factsift.core.records import Dataset
from factsift.core.threads import thread_pool
from factsift.core.work.fingerprints import fingerprint
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.opening import open_data, require_a_use
from factsift.dataset.overlap import shared_rows
from factsift.evaluation.labelled_data import Level, SentenceChoice, bags_to_judge
from factsift.systems.training.data import open_training_data
from factsift.systems.training.recipe import choose_recipe
from factsift.systems.training.trainer import Trainer, training_inputs
from factsift.systems.training.vectors import VectorSource


def compare(
    train: Source | Dataset,
    test: Source | Dataset,
    systems: str | Sequence[str],
    *,
    out: str | Path | None = None,
    dev: Source | Dataset | None = None,
    seeds: int = 1,
    level: Level = "pair",
    sentences: SentenceChoice | None = None,
    **options: Unpack[TrainOptions],
) -> Comparison:
    """Train each system with `seeds` seeds from `seed` on, and judge all on the same test bags.

    Each model is saved in `out` as it finishes, and used again whenever its data and recipe are the same.
    So a stopped comparison resumes, and another `test`, `level` or `sentences` trains nothing.
    """
    require_known(options, TrainOptions)
    reading, chosen = part_of(options, RecordOptions), part_of(options, RecipeOptions)
    require_a_use(reading, train, test, dev)
    names = [name for name in (systems.split(",") if isinstance(systems, str) else systems) if name.strip()]
    if not names or seeds < 1:
        raise SettingsError("A comparison needs one system or more, and one seed or more.")
    seed, device, threads = chosen.get("seed", 0), options.get("device", "cpu"), options.get("threads")
    recipes = [choose_recipe(name, **chosen | {"seed": seed + i}) for name in names for i in range(seeds)]
    place, trials, failures = choose_device(device), [], {}
    with output_folder(out, COMPARISON_FILES) as folder, thread_pool(threads):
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
            key = fingerprint(
                version("factsift"), training_inputs(recipe, trainer.vectors, training, held_out)
            )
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
