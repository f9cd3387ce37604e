"""Failures that a user can fix. The command line prints them as one message and exits with status 2."""

import difflib
import importlib
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType


class FactsiftError(Exception):
    """A failure whose message says what was found and what to do about it."""


class InputError(FactsiftError):
    """Input that is missing, empty or malformed."""

    def __init__(self, problem: str, fix: str, *, source: object = None, line: int | None = None) -> None:
        self.source, self.line = source, line
        place = "" if source is None else f"{source}: " if line is None else f"{source}, line {line}: "
        super().__init__(f"{place}{problem}. {fix}.")


class OutputError(FactsiftError):
    """Output that cannot be written, or only by destroying a file that factsift did not write."""


class SettingsError(FactsiftError):
    """An unknown system, an unknown setting, or a value that a setting cannot take."""


class TrainingError(FactsiftError):
    """Training gave no model worth saving."""


class MissingExtraError(FactsiftError):
    """An optional package is needed and is not installed."""


class FactsiftWarning(UserWarning):
    """The work goes on, but its result may not be what the caller expects."""


def warn(message: str) -> None:
    """The command line prints these as plain lines."""
    warnings.warn(message, FactsiftWarning, skip_file_prefixes=(str(Path(__file__).parents[1]),))


def unreadable(error: OSError) -> InputError:
    return InputError(f"cannot be read: {error.strerror}", "Check its permissions", source=error.filename)


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> SettingsError:
    """The error for a name that is none of `valid`, offering the nearest ones."""
    nearest = difflib.get_close_matches(name, list(valid), n=3, cutoff=0)
    return SettingsError(f"There is no {kind} {name!r}. The nearest valid names: {', '.join(nearest)}.")


def require_known(options: Iterable[str], kind: type) -> None:
    """Refuse a keyword argument that is no key of this `TypedDict`."""
    for name in options:
        if name not in kind.__annotations__:
            raise unknown_name("option", name, ["kb", "entities", *kind.__annotations__])


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    """Import an optional package, or name the command that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f'{purpose} needs {module}. In the factsift folder, run: pip install ".[{extra}]"'
        ) from error
