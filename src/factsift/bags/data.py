"""Whatever a user gives as labelled data, to a dataset."""

from typing import Any, Unpack

from factsift.bags.from_records import RecordOptions, read_layout
from factsift.bags.store import is_dataset, load_dataset
from factsift.errors import unknown_name
from factsift.formats.layouts.recognition import CORPORA, layout_of
from factsift.formats.layouts.source import Source
from factsift.output.staging import recover
from factsift.paths import as_path, is_path
from factsift.records import Dataset
lazy from factsift.bags.sources import align_sources


def open_data(data: Any, **options: Unpack[RecordOptions]) -> Dataset:
    """A dataset, its folder or a run's, sentence records, or documents that carry their own facts."""
    for option in options:
        if option not in RecordOptions.__annotations__:
            raise unknown_name("option", option, RecordOptions.__annotations__)
    if isinstance(data, Dataset):
        return data
    if is_path(data) and (folder := as_path(data)).is_dir():
        recover(folder)
        inner = folder / "dataset"
        return load_dataset(inner if is_dataset(inner) and not is_dataset(folder) else folder)
    source = Source(data, options.get("encoding", "utf-8"))
    layout = layout_of(source, options.get("format"))
    if layout not in CORPORA:
        return read_layout(source, layout, options)
    return align_sources(source.items or source.path, None, None, encoding=source.encoding)
