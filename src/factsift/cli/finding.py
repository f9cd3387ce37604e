"""The commands that lead from text to new facts."""

from typing import Annotated, Any

from cyclopts import Parameter

import factsift as fs
from factsift.cli import options as o
from factsift.cli import printing
from factsift.core.errors import SettingsError
from factsift.core.paths import as_path


def demo(
    *,
    out: Annotated[
        str | None, Parameter(help="Write what `run` writes, and the input, to this folder.")
    ] = None,
    system: o.System = None,
    listing: o.Listing = o.LISTING,
    checking: o.Checking = o.CHECKING,
    training: o.Training = o.TRAINING,
    computing: o.Computing = o.COMPUTING,
) -> None:
    """Do the whole job on a small invented corpus."""
    result = fs.demo(
        out=out, system=system, **vars(listing), **vars(checking), **vars(training), **vars(computing)
    )
    printing.print_run(result, None if out is None else as_path(out))


def run(
    corpus: o.Corpus,
    /,
    *,
    kb: o.Facts = None,
    out: o.OutFolder,
    entities: o.Names = None,
    verdicts: Annotated[
        str | None, Parameter(help="A table of verdicts to learn from, besides those in the folder.")
    ] = None,
    no_training: Annotated[
        bool, Parameter(help="Keep the folder's model, for a quick pass over new text.")
    ] = False,
    system: o.System = None,
    text: o.Text = o.TEXT,
    listing: o.Listing = o.LISTING,
    checking: o.Checking = o.CHECKING,
    training: o.Training = o.TRAINING,
    computing: o.Computing = o.COMPUTING,
    scheduler: o.Scheduler = None,
) -> None:
    """Turn text and known facts into ranked new facts with evidence."""
    options = vars(listing) | vars(checking) | vars(training) | vars(computing) | vars(text)
    options |= {"system": system, "scheduler": scheduler, "no_training": no_training}
    result = fs.run(o.paths(corpus), kb, entities=entities, out=out, verdicts=verdicts, **options)
    printing.print_run(result, as_path(out))


def check(
    data: Annotated[list[str], Parameter(help="A corpus, with --kb. Or else a file of labelled sentences.")],
    /,
    *,
    kb: Annotated[list[str] | None, Parameter(help="The facts to check. It may be repeated.")] = None,
    out: Annotated[str, Parameter(help="The file: .csv, .tsv, .jsonl or .parquet, maybe with .gz.")],
    entities: o.Names = None,
    checking: o.Checking = o.CHECKING,
    text: o.Text = o.TEXT,
    format: o.Format = None,
    na: o.NoRelation = None,
    rel2id: o.LabelNames = None,
    computing: o.Computing = o.COMPUTING,
    scheduler: o.Scheduler = None,
) -> None:
    """Tell which of the given facts the text states. It trains nothing."""
    if kb is None and len(data) > 1:
        raise SettingsError("Give the facts to check with --kb, or else one file of labelled sentences.")
    options = vars(checking) | vars(text) | vars(computing)
    options |= {"format": format, "na": na, "rel2id": rel2id, "scheduler": scheduler}
    result = fs.check(o.paths(data) if kb else data[0], kb, entities=entities, out=out, **options)
    printing.print_counts(vars(result.tally))
    printing.print_check(result.facts)
    printing.print_advice(result.advice)
    printing.say(f"Wrote {out}")


def align(
    corpus: o.Corpus,
    /,
    *,
    kb: o.Facts = None,
    out: o.OutFolder,
    entities: o.Names = None,
    schema: Annotated[
        str | None, Parameter(help="A table of relation, wording and tail_type, which may be date or number.")
    ] = None,
    jsonl: Annotated[
        str | None, Parameter(help="Also write every row to this file, as OpenNRE lines.")
    ] = None,
    text: o.Text = o.TEXT,
    computing: o.Computing = o.COMPUTING,
    scheduler: o.Scheduler = None,
) -> None:
    """Turn text and known facts into a labelled dataset."""
    options: dict[str, Any] = vars(text) | {"threads": computing.threads, "scheduler": scheduler}
    dataset = fs.align(o.paths(corpus), kb, entities=entities, schema=schema, out=out, jsonl=jsonl, **options)
    printing.print_counts(vars(dataset.tally))
    printing.say(f"Wrote {out}" + (f" and {jsonl}" if jsonl else ""))


def train(
    data: o.Data,
    /,
    *,
    out: o.OutFolder,
    dev: o.Dev = None,
    system: o.System = None,
    training: o.Training = o.TRAINING,
    records: o.Records = o.RECORDS,
    computing: o.Computing = o.COMPUTING,
) -> None:
    """Train a system on labelled data."""
    model = fs.train(
        data, out=out, dev=dev, system=system, **vars(training), **vars(records), **vars(computing)
    )
    printing.print_training(model)
    printing.say(f"Wrote {out}")


def extract(
    model: o.ModelFolder,
    corpus: o.Corpus,
    /,
    *,
    out: Annotated[str, Parameter(help="The file: .csv, .tsv, .jsonl, .parquet or .nt, maybe with .gz.")],
    kb: Annotated[list[str] | None, Parameter(help="Known facts to leave out. It may be repeated.")] = None,
    entities: Annotated[str | None, Parameter(help="Names to add to those that the model has.")] = None,
    text: o.Text = o.TEXT,
    listing: o.Listing = o.LISTING,
    checking: o.Checking = o.CHECKING,
    computing: o.Computing = o.COMPUTING,
    scheduler: o.Scheduler = None,
) -> None:
    """Find facts in text with a trained model."""
    options = vars(listing) | vars(checking) | vars(computing) | vars(text)
    result = fs.extract(
        model, o.paths(corpus), out=out, kb=kb, entities=entities, scheduler=scheduler, **options
    )
    printing.print_counts(vars(result.tally))
    printing.print_facts(result.facts)
    printing.print_advice(result.advice)
    printing.say(f"Wrote {out}")
