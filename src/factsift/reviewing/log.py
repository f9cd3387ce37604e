"""A file of lines that is only ever added to, so that neither a kill nor a second writer loses one."""

import codecs
import os
from pathlib import Path

from factsift.core.output.ownership import reading
from factsift.core.paths import is_remote


def read_log(file: Path) -> bytes:
    """Empty if there is no such file."""
    with reading(file):
        try:
            return _whole_lines(file.read_bytes().removeprefix(codecs.BOM_UTF8))
        except FileNotFoundError, NotADirectoryError:
            return b""


def append_to_log(file: Path, line: bytes) -> None:
    """Return once the line is on the disk. The caller keeps other writers out."""
    if is_remote(file):  # few stores can append
        file.write_bytes(read_log(file) + line + b"\n")
        return
    with file.open("a+b") as stream:
        stream.seek(0)
        content = stream.read()
        if len(whole := _whole_lines(content)) < len(content):
            stream.truncate(len(whole))
        stream.write(whole[len(content) :] + line + b"\n")
        stream.flush()
        os.fsync(stream.fileno())


def _whole_lines(content: bytes) -> bytes:
    """Without a last line that a kill cut off. One that only an editor has left unended is whole."""
    return content + b"\n" if content.endswith(b"]}") else content[: content.rfind(b"\n") + 1]
