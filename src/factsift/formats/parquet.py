"""Parquet files, a batch of rows at a time."""

import io
import os
from collections.abc import Callable, Iterator

import polars as pl

from factsift.formats.files import limit_unpacking
from factsift.formats.items import Origin
from factsift.formats.parquet_footer import column_sizes

_FIX = "give it as JSON lines or CSV"


def is_parquet(stream: io.BufferedReader) -> bool:
    start = stream.peek()
    return start.startswith(b"PAR1") and not start[4:5].isalnum() and not start[4:5].isspace()


def read_parquet(
    stream: io.BufferedReader, origin: Origin, choose: Callable[[list[str]], list[str]] = list
) -> Iterator[pl.DataFrame]:
    """`choose` is given the names of the columns, and returns those to read."""
    # The index is at the end, so only a file on disk can be read in parts.
    on_disk = isinstance(stream.raw, io.FileIO) and stream.seekable()
    try:
        file = stream if on_disk else io.BytesIO(stream.read())
        n_packed = file.seek(0, os.SEEK_END)
        sizes = column_sizes(file)
        table = pl.scan_parquet(file)
        columns = choose(table.collect_schema().names())
        limit_unpacking(n_packed, sum(sizes[column] for column in columns), origin.source, _FIX)
        n_unpacked = 0
        for batch in table.select(pl.selectors.by_name(columns)).collect_batches():
            # The footer counts a repeated text once, and so does polars' memory, but Python's does not.
            n_unpacked += sum(map(_text_size, batch))
            limit_unpacking(n_packed, n_unpacked, origin.source, _FIX)
            yield batch
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError) as error:
        raise origin.error("the Parquet file is cut off or damaged", "Write it again") from error


def _text_size(column: pl.Series) -> int:
    """The bytes of all its texts, at any depth."""
    match column.dtype:
        case pl.List() | pl.Array():
            return _text_size(column.explode())
        case pl.Struct():
            return sum(map(_text_size, column.struct.unnest()))
        case pl.Categorical() | pl.Enum():
            return int(column.cat.len_bytes().cast(pl.Int64).sum())
        case pl.String() | pl.Binary():
            return int(column.cast(pl.Binary).bin.size().cast(pl.Int64).sum())
    return 0
