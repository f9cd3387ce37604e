"""`demo`: the whole job on a made-up corpus."""

import shutil
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Unpack

import polars as pl

from factsift.api.demo_corpus.generate import write_demo_inputs
from factsift.api.options import RunOptions
from factsift.api.run import run
from factsift.api.saved_run import RUN_FILES, Run, write_run
from factsift.core.output.staging import output_folder
from factsift.core.paths import as_path
from factsift.reviewing.inputs import RunInputs

NOTICE = "This is the demo. Its people, places, books and facts are all invented."
_EPOCHS = 5  # half of what `run` would take, since a first look should be quick


def demo(*, out: str | Path | None = None, **options: Unpack[RunOptions]) -> Run:
    """`run` on made-up text, with `options` as for `run`. `out` also gets the input files, in `input/`."""
    if all(options.get(name) is None for name in ("system", "config", "epochs")):
        options["epochs"] = _EPOCHS
    with output_folder(out, RUN_FILES) as folder, TemporaryDirectory() as scratch:
        inputs = write_demo_inputs(Path(scratch))
        result = run(inputs.corpus, inputs.facts, entities=inputs.entities, **options)
        hidden = pl.read_csv(inputs.hidden)
        n_found = len(result.facts.join(hidden, on=hidden.columns))
        result.metrics.update({"notice": NOTICE, "hidden_facts": len(hidden), "hidden_facts_found": n_found})
        if folder and out is not None:
            text = as_path(out) / "input" / inputs.corpus.relative_to(scratch)
            result = write_run(
                replace(result, inputs=RunInputs(corpus=[Path(str(text)).absolute()])), folder, as_path(out)
            )
            shutil.copytree(scratch, folder / "input")
    return result
