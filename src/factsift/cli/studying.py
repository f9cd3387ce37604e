"""The commands that look into data, models and systems."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import factsift as fs
from factsift.cli import options as o
from factsift.cli import printing
from factsift.cli.inspection import print_inspection
from factsift.core.output.staging import staged_file
from factsift.core.paths import as_path, is_remote
lazy from factsift.reviewing.report.attention import write_attention_page

_SHOWN_DIFFERENCES = 6  # those of four systems


def inspect(
    source: Annotated[
        str, Parameter(help="A dataset folder, a file of labelled sentences, or a model folder.")
    ],
    /,
    *others: Annotated[str, Parameter(help="Further splits, to see what they share.")],
    as_json: o.Json = False,
    records: o.Records = o.RECORDS,
) -> None:
    """Show what matched and what did not, before any training. Or show what a model holds."""
    found = fs.inspect(source, *others, **vars(records))
    if as_json:
        print(json.dumps(found.as_dict()))
    else:
        print_inspection(found)


def evaluate(
    model: o.ModelFolder,
    data: o.Data,
    /,
    *,
    as_json: o.Json = False,
    predictions: Annotated[str | None, Parameter(help="Write every score to this CSV file.")] = None,
    level: o.Level = "pair",
    sentences: o.Sentences = None,
    seed: Annotated[int, Parameter(help="Draws the sentences of --sentences one and two.")] = 0,
    records: o.Records = o.RECORDS,
    computing: o.Computing = o.COMPUTING,
) -> None:
    """Measure a model on labelled data."""
    options = vars(records) | vars(computing)
    result = fs.evaluate(
        model, data, level=level, sentences=sentences, predictions=predictions, seed=seed, **options
    )
    printing.print_counts(vars(result.dataset.tally))
    if as_json:
        print(json.dumps(result.metrics | {"curve": asdict(result.ranking.curve)}))
    else:
        printing.print_figures(result.metrics)


def compare(
    train: o.Data,
    test: o.Data,
    /,
    *,
    systems: Annotated[str, Parameter(help="Names with commas between, such as pcnn+att,pcnn+c2sa.")],
    out: Annotated[
        str, Parameter(help="The folder to write. Models that it already has are not trained again.")
    ],
    dev: o.Dev = None,
    seeds: Annotated[int, Parameter(help="How many seeds each system is trained with.")] = 1,
    level: o.Level = "pair",
    sentences: o.Sentences = None,
    training: o.Training = o.TRAINING,
    records: o.Records = o.RECORDS,
    computing: o.Computing = o.COMPUTING,
) -> None:
    """Train several systems and judge them side by side."""
    options = vars(training) | vars(records) | vars(computing)
    result = fs.compare(
        train, test, systems, out=out, dev=dev, seeds=seeds, level=level, sentences=sentences, **options
    )
    printing.show(result.markdown_table())
    if 0 < len(result.differences) <= _SHOWN_DIFFERENCES:
        printing.show(f"\n{result.markdown_differences()}")
    for trial, reason in result.failures.items():
        printing.say(f"Failed: {trial}. {reason}")
    printing.say(f"Wrote {out}: results.md has the table, the curves and the differences")


def tune(
    data: o.Data,
    /,
    *,
    grid: Annotated[Path, Parameter(help="A TOML or JSON file with a list of values for each setting.")],
    out: o.OutFolder,
    system: o.System = None,
    training: o.Training = o.TRAINING,
    records: o.Records = o.RECORDS,
    computing: o.Computing = o.COMPUTING,
) -> None:
    """Search a grid of settings by three-fold cross-validation."""
    result = fs.tune(data, grid, out=out, system=system, **vars(training), **vars(records), **vars(computing))
    printing.print_table(result.table)
    best = as_path(out) / "best.json"
    # --config reads only files on this machine.
    advice = f"download {best} and give it to --config" if is_remote(best) else f"--config {best}"
    printing.say(f"Wrote {out}. Train with the best settings: {advice}")


def attention(
    model: o.ModelFolder,
    data: o.Data,
    /,
    *,
    head: Annotated[str, Parameter(help="An entity's id or name.")],
    tail: Annotated[str, Parameter(help="An entity's id or name.")],
    relation: Annotated[str | None, Parameter(help="Default: the one that the pair scores highest.")] = None,
    out: Annotated[str | None, Parameter(help="Write an HTML page with shaded words and heat maps.")] = None,
    as_json: o.Json = False,
    seed: Annotated[int, Parameter(help="Draws the other bags of the superbag.")] = 0,
    records: o.Records = o.RECORDS,
    computing: o.Computing = o.COMPUTING,
) -> None:
    """Show the weights of one pair's words, sentences and bag."""
    loaded = fs.load(model, device=computing.device)
    view = loaded.attention(
        data, head, tail, relation=relation, seed=seed, threads=computing.threads, **vars(records)
    )
    if out:
        with staged_file(as_path(out)) as file:
            write_attention_page(file, asdict(view))
        printing.say(f"Wrote {out}")
    if as_json:
        print(json.dumps(asdict(view)))
    else:
        printing.print_attention(view)
