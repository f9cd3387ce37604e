"""`check`: which of these facts does this text state? It trains nothing."""

from pathlib import Path
from typing import Unpack

from factsift.api.fact_lists import Extraction
from factsift.api.options import CheckOptions, part_of
from factsift.core.devices import choose_device
from factsift.core.errors import InputError, OutputError, SettingsError, require_known
from factsift.core.paths import Source
from factsift.core.records import Dataset
from factsift.core.threads import n_threads, thread_pool
from factsift.core.work.job import start_job
from factsift.dataset.from_records import RecordOptions
from factsift.dataset.opening import open_data
from factsift.dataset.sources import TextOptions, align_sources
from factsift.facts.advice import advice_on_wordings
from factsift.facts.given import check_given
from factsift.formats.folders import suffix_of
from factsift.formats.rdf import RDF_SUFFIXES
from factsift.formats.writing import output_table, write_facts
from factsift.kb.relations import relations_of
from factsift.kb.schema import read_schema, with_schema
from factsift.systems.checking.choice import CheckerChoice


def check(
    data: Source | Dataset,
    kb: Source | None = None,
    *,
    entities: Source | None = None,
    out: str | Path | None = None,
    **options: Unpack[CheckOptions],
) -> Extraction:
    """How surely a corpus states each fact of `kb`. Without `kb`, each labelled sentence of `data` its label.

    `stated` is the checker's probability. It is empty where there is no sentence to read, or no wording.
    """
    require_known(options, CheckOptions)
    if out is not None and suffix_of(Path(str(out))) in RDF_SUFFIXES:
        raise OutputError(
            f"{out}: N-Triples has no room for the answers. Use .csv, .tsv, .jsonl or .parquet."
        )
    schema = read_schema(
        options.get("schema"), options.get("table_encoding") or options.get("encoding", "utf-8")
    )
    choice = CheckerChoice.of(options.get("checker"), choose_device(options.get("device", "cpu")))
    with (
        output_table(out, data, kb, entities, options.get("schema")) as file,
        thread_pool(options.get("threads")),
        start_job(file, n_threads(), options.get("scheduler")) as job,
    ):
        if kb is None:
            dataset = open_data(data, **part_of(options, RecordOptions))
        else:
            text = part_of(options, TextOptions)
            dataset = align_sources(data, kb, entities, job, schema=schema, with_agreeing=False, **text)
        if not len(dataset.facts):
            raise InputError("There are no facts to check", "Give --kb a table of head,relation,tail")
        if (answers := choice.answers_on(dataset.sentences, job.on(choice.device))) is None:
            raise SettingsError(
                "There is no checker. Connect to the network once, or give one with --checker."
            )
        table, relations = check_given(answers, dataset, with_schema(relations_of(dataset), schema))
        if file:
            write_facts(table, file)
    read_as = [f"{own.name} was read as: {' or '.join(own.wordings)}" for own in relations if own.wordings]
    return Extraction(table, read_as + advice_on_wordings(relations), dataset.tally)
