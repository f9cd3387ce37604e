"""The verdicts of a run's folder. The page, `calibrate`, `run` and `extract` all go through here.

`verdicts.jsonl` has a line for each thing that a person did. The last verdict on a fact wins.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import filelock
from pydantic import BaseModel, ValidationError

from factsift.core.devices import is_leader
from factsift.core.errors import InputError
from factsift.core.output.ownership import HIDDEN
from factsift.core.output.staging import on_this_machine, writing_to
from factsift.formats.items import Origin
from factsift.reviewing.log import append_to_log, read_log
from factsift.reviewing.verdicts import Verdict

STORE = "verdicts.jsonl"
PAGE = "the review page"


class Entry(BaseModel, frozen=True):
    """A verdict, with enough of its fact to show it after it has left the list."""

    key: str = ""
    head: str
    relation: str
    tail: str
    verdict: Literal["yes", "no", "unsure", ""]  # empty takes the verdict back
    head_name: str = ""
    tail_name: str = ""
    unit: str = ""
    evidence: str = ""
    document: str = ""
    drawn_in: str = ""  # the run whose random draw asked about it. Empty for a fact that was picked
    corrects: str = ""  # the key of the fact that this one puts right


class Action(BaseModel, frozen=True):
    """Verdicts that are given together and undone together, or the undoing of an earlier action."""

    id: str
    time: str
    source: str  # the page, or a table of verdicts
    digest: str = ""  # of that table, so that it is read again only when it has changed
    undoes: str = ""
    verdicts: list[Entry]  # last, since the log knows a whole line by its end


class VerdictStore:
    """With no folder, or if it is `read_only`, what is added stays in memory."""

    def __init__(self, folder: Path | None, *, read_only: bool = False) -> None:
        self.folder, self.origin = folder, Origin(folder / STORE if folder else "the verdicts")
        self.is_durable = folder is not None and not read_only and is_leader()
        self.actions: list[Action] = []
        self.current: dict[str, Entry] = {}  # by key, the latest last
        self._content = b""
        self.refresh()

    def refresh(self) -> None:
        """Take in what other commands have added."""
        if self.folder is None or (content := read_log(self.folder / STORE)) == self._content:
            return
        known = self._content if content.startswith(self._content) else b""
        lines = enumerate(content[len(known) :].splitlines(), known.count(b"\n") + 1)
        added = [self._parse(line, number) for number, line in lines if line.strip()]
        self.actions, self._content = (self.actions if known else []) + added, content
        self._replay()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands from adding, and see all that they have added."""
        if not self.is_durable or self.folder is None:
            yield
            return
        lock = on_this_machine(self.folder / HIDDEN) / f"{STORE}.lock"
        with writing_to(self.folder / STORE), filelock.FileLock(lock):
            self.refresh()
            yield

    def add(self, source: str, verdicts: list[Entry], *, digest: str = "", undoes: str = "") -> str:
        """The caller holds `locked`. Gives the action's id, once the action is on the disk."""
        id_, now = secrets.token_hex(6), datetime.now(UTC).isoformat(timespec="seconds")
        action = Action(id=id_, time=now, source=source, digest=digest, undoes=undoes, verdicts=verdicts)
        if self.is_durable and self.folder is not None:
            append_to_log(self.folder / STORE, action.model_dump_json(exclude_defaults=True).encode())
            self.refresh()
        else:
            self.actions.append(action)
            self._replay()
        return id_

    def standing(self) -> list[Action]:
        """The actions that have not been undone."""
        undone = {action.undoes for action in self.actions}
        return [action for action in self.actions if action.id not in undone]

    def asked_in(self, run: str) -> set[str]:
        """The keys of the facts that were judged because this run drew them."""
        return {each.key for action in self.standing() for each in action.verdicts if each.drawn_in == run}

    def verdicts(self) -> list[Verdict]:
        lines = {each.key: line for line, action in enumerate(self.actions, 1) for each in action.verdicts}
        return [
            Verdict(key, (each.head, each.relation, each.tail), each.verdict, self.origin, lines[key])
            for key, each in self.current.items()
        ]

    def _replay(self) -> None:
        current: dict[str, Entry] = {}
        for action in self.standing():
            for entry in action.verdicts:
                current.pop(entry.key, None)
                if entry.verdict:
                    current[entry.key] = entry
        self.current = current

    def _parse(self, line: bytes, number: int) -> Action:
        try:
            return Action.model_validate_json(line)
        except ValidationError as error:
            fix = "Restore the file, or remove the line and lose its verdicts"
            raise InputError("this line is damaged", fix, source=self.origin.source, line=number) from error
