"""A corpus as a sequence of tasks. The same input gives the same tasks, whoever is to do them."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from factsift.core.paths import is_shared, stamp_of
from factsift.core.tally import Tally
from factsift.core.work.fingerprints import fingerprint, text_key
from factsift.core.work.job import Task
from factsift.core.work.result_cache import ResultCache
from factsift.formats.corpora import shards
from factsift.formats.corpora.documents import Document
from factsift.formats.corpora.fields import Fields
from factsift.formats.corpora.office import SCANS
from factsift.formats.corpora.recognition import RECORD_FORMATS, format_of, lacks_text, open_file
from factsift.formats.corpora.shards import Files, Reading, Shard, cut_file, cut_stream, with_text
from factsift.formats.corpora.sources import ITEMS, paths_or_items, read_items
from factsift.formats.files import COMPRESSIONS, open_bytes
from factsift.formats.folders import list_files
from factsift.formats.items import Origin

_PACKING = 3  # how many times its size a compressed file usually holds


class _Stream:
    """Documents that can be read only once. Those that were looked at are kept until they are used."""

    def __init__(self, read: Callable[[Tally], Iterator[Document]]) -> None:
        self._tally, self._seen = Tally(), list[Document]()
        self._rest = read(self._tally)

    def look(self) -> Iterator[Document]:
        for document in self._rest:
            self._seen.append(document)
            yield document

    def cut(self) -> Iterator[tuple[Shard, int]]:
        return cut_stream(chain(self._seen, self._rest), self._tally)


class CorpusTasks:
    """`corpus` is a path, a list of paths, a list of texts or dicts, a data frame or any other iterable.

    With `absolute`, the tasks name their files in a way that holds in any working directory.
    """

    def __init__(self, corpus: Any, reading: Reading, tally: Tally, *, absolute: bool = False) -> None:
        self._reading, self._names, self._sizes = reading, dict[Path, str](), dict[Path, int]()
        self._sources: list[Path | _Stream] = []
        paths, items = paths_or_items(corpus)
        self._origin = Origin(", ".join(map(str, paths[:3]))) if paths else ITEMS
        if paths:
            fields = Fields(reading.text_column, Tally())
            paths = [path.absolute() if absolute else path for path in paths]
            self._names = list_files(paths, tally, lambda path: lacks_text(path, reading.encoding, fields))
            self._sources += map(self._source_of, self._names)
            if reading.text_column and not any(map(self._may_have_columns, self._sources)):
                problem = "--text-column is for JSON, CSV and Parquet, and the corpus has none of those"
                raise self._origin.error(problem, "Leave it out")
        else:
            column = reading.text_column
            self._sources += [_Stream(lambda own: with_text(read_items(items, Fields(column, own)), own))]
        self.size = sum(self._sizes.values())
        """About how many bytes of text there are. A stream adds its own as it is read."""

    def opening(self) -> Iterator[Document]:
        """The documents from the start, for one look before the tasks."""
        is_empty, tally = True, Tally()
        for source in self._sources:
            for document in (
                source.look() if isinstance(source, _Stream) else self._whole(source).documents(tally)
            ):
                is_empty = False
                yield document
        if is_empty and SCANS in tally.dropped:
            fix = "Add a text layer with an OCR program, such as ocrmypdf"
            raise self._origin.error(f"there is no text: {tally.examples[SCANS][0]} is a scan, or blank", fix)
        if is_empty:
            raise self._origin.error(
                "there is no text: it is empty", "Give plain text, or JSON lines of id and text"
            )

    def tasks(self, cache: ResultCache) -> Iterator[Task]:
        """The item of each is a `Shard`."""
        group: list[Path] = []
        for source in self._sources:
            if isinstance(source, _Stream):
                yield from self._of_group(group)
                yield from self._of_stream(source)
            elif (size := self._sizes[source]) > 2 * shards.SHARD:
                yield from self._of_group(group)
                yield from self._of_large(source, cache)
            elif size > shards.SHARD // 100:
                yield from self._of_group(group)
                yield from self._of_group([source])
            else:
                group.append(source)
                # By its own name and size, so that a new file changes no group but the one that it joins.
                if text_key(self._names[source]) % (shards.SHARD // 4) < size:
                    yield from self._of_group(group)
        yield from self._of_group(group)

    def _source_of(self, path: Path) -> Path | _Stream:
        if not path.exists():
            with open_bytes(path):  # says what is wrong, before any work is done
                pass
        if not path.is_file() or str(path).startswith(("/dev/fd/", "/dev/stdin", "/proc/")):
            return _Stream(self._whole(path).documents)
        self._sizes[path] = path.stat().st_size * (_PACKING if path.suffix.lower() in COMPRESSIONS else 1)
        return path

    def _may_have_columns(self, source: Path | _Stream) -> bool:
        if isinstance(source, _Stream):
            return True
        with open_file(source) as stream:
            return format_of(stream, source, self._reading.encoding) in RECORD_FORMATS

    def _whole(self, *paths: Path) -> Files:
        return Files({path: self._names[path] for path in paths}, self._reading)

    def _stamp(self, path: Path) -> str:
        return fingerprint(stamp_of(path), self._names[path], self._reading)

    def _of_group(self, group: list[Path]) -> Iterator[Task]:
        """Empties the group."""
        if paths := tuple(group):
            group.clear()
            stamp, size = tuple(map(self._stamp, paths)), sum(map(self._sizes.__getitem__, paths))
            yield Task(partial(self._whole, *paths), stamp, size, all(map(is_shared, paths)))

    def _of_stream(self, stream: _Stream) -> Iterator[Task]:
        for shard, size in stream.cut():
            self.size += size
            yield Task(partial(_same, shard), shard)

    def _of_large(self, path: Path, cache: ResultCache) -> Iterator[Task]:
        """The cache remembers the number of shards, so that a file whose shards are done is not read."""
        stamp, total = self._stamp(path), self._sizes[path]
        cuts = enumerate(cut_file(path, self._names[path], self._reading))

        def cut_until(wanted: int) -> Shard:
            return next(shard for number, (shard, _) in cuts if number == wanted)

        key = fingerprint(stamp, shards.SHARD)
        if known := cache.get(key, lasting=True):
            for number in range(n_shards := json.loads(known)):
                yield Task(partial(cut_until, number), (key, number), total / n_shards, is_shared(path))
            return
        number = -1
        for number, (shard, size) in cuts:
            yield Task(partial(_same, shard), (key, number), size, is_shared(path))
        cache.put(key, str(number + 1).encode(), lasting=True)


def _same(shard: Shard) -> Shard:
    return shard
