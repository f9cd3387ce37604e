"""Whatever a user gives as labelled data, to a dataset."""

from typing import Any, Unpack

from factsift.core.errors import require_known
from factsift.core.output.staging import recover
from factsift.core.paths import as_path, is_path
from factsift.core.records import Dataset
from factsift.dataset.from_records import RecordOptions, read_layout
from factsift.dataset.store import is_dataset, load_dataset
from factsift.formats.sentences.recognition import CORPORA, layout_of
from factsift.formats.sentences.source import Source
lazy from factsift.dataset.sources import align_sources


def open_data(data: Any, **options: Unpack[RecordOptions]) -> Dataset:
    """A dataset, its folder or a run's, sentence records, or documents that carry their own facts."""
    require_known(options, RecordOptions)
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
