"""Whatever a user gives as labelled data, to a dataset."""

from pathlib import Path
from typing import Any

from factsift.bags.from_records import read_records
from factsift.bags.store import is_dataset, load_dataset
from factsift.formats.files import is_path
from factsift.records import Dataset


def open_data(data: Any, *, na: str | None = None, encoding: str = "utf-8") -> Dataset:
    """A dataset, its folder or a run's, or sentence records in a file, a list or a data frame."""
    if isinstance(data, Dataset):
        return data
    if is_path(data) and Path(data).is_dir():
        inner = Path(data, "dataset")
        return load_dataset(inner if is_dataset(inner) and not is_dataset(Path(data)) else Path(data))
    return read_records(data, na=na, encoding=encoding)
