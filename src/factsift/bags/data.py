"""Whatever a user gives as labelled data, to a dataset."""

from pathlib import Path
from typing import Any

from factsift.bags.from_records import read_records
from factsift.bags.store import load_dataset
from factsift.formats.files import is_path
from factsift.records import Dataset


def open_data(data: Any, *, na: str | None = None, encoding: str = "utf-8") -> Dataset:
    """A dataset, its folder, or sentence records in a file, a list or a data frame."""
    if isinstance(data, Dataset):
        return data
    if is_path(data) and Path(data).is_dir():
        return load_dataset(Path(data))
    return read_records(data, na=na, encoding=encoding)
