"""Parquet files, a batch of rows at a time."""

import io
from collections.abc import Callable, Iterator

import polars as pl

from factsift.formats.items import Origin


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
        table = pl.scan_parquet(stream if on_disk else io.BytesIO(stream.read()))
        yield from table.select(
            pl.selectors.by_name(choose(table.collect_schema().names()))
        ).collect_batches()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise origin.error("the Parquet file is cut off or damaged", "Write it again") from error
