"""Whatever a user gives as labelled data, to a dataset."""

from typing import Any, Unpack

from factsift.core.errors import SettingsError, require_known
from factsift.core.output.staging import recover
from factsift.core.paths import as_path, is_path
from factsift.core.records import Dataset
from factsift.dataset.from_records import RecordOptions, read_layout
from factsift.dataset.store import is_dataset, load_dataset
from factsift.formats.sentences.recognition import CORPORA, layout_of
from factsift.formats.sentences.source import Source
lazy from factsift.dataset.sources import align_sources


def require_a_use(options: RecordOptions, *inputs: Any) -> None:
    """Refuse an option for files of records if all of a command's inputs are datasets already."""
    given = [f"--{name}" for name in ("format", "na", "rel2id") if options.get(name) is not None]
    if given and all(data is None or isinstance(data, Dataset) or _is_folder(data) for data in inputs):
        raise SettingsError(f"{given[0]} is for a file of labelled sentences, not a dataset. Leave it out.")


def _is_folder(data: Any) -> bool:
    return is_path(data) and as_path(data).is_dir()


def open_data(data: Any, **options: Unpack[RecordOptions]) -> Dataset:
    """A dataset, its folder or a run's, sentence records, or documents that carry their own facts."""
    require_known(options, RecordOptions)
    if isinstance(data, Dataset):
        return data
    if _is_folder(data):
        recover(folder := as_path(data))
        inner = folder / "dataset"
        return load_dataset(inner if is_dataset(inner) and not is_dataset(folder) else folder)
    source = Source(data, options.get("encoding", "utf-8"))
    layout = layout_of(source, options.get("format"))
    if layout not in CORPORA:
        return read_layout(source, layout, options)
    return align_sources(source.items or source.path, None, None, encoding=source.encoding)
