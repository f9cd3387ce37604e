"""The command line: a thin skin over the Python verbs."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from factsift.cli import finding, reviewing, studying
from factsift.cli.printing import say
from factsift.core.devices import is_leader
from factsift.core.errors import FactsiftError, FactsiftWarning
from factsift.core.progress import show_progress

app = App(
    name="factsift",
    help="Find the facts that your text states and your knowledge base lacks.",
    default_parameter=Parameter(negative=()),
    help_format="plaintext",  # Markdown takes longer to import than all the rest
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
_COMMANDS: list[Callable[..., None]] = [
    finding.demo,
    finding.run,
    reviewing.review,
    reviewing.calibrate,
    finding.check,
    finding.align,
    studying.inspect,
    finding.train,
    studying.evaluate,
    finding.extract,
    studying.compare,
    studying.tune,
    studying.attention,
]
for order, command in enumerate(_COMMANDS):
    app.command(command, sort_key=order)
app.register_install_completion_command()


@app.command(name="help", show=False)
def _help(*command: str) -> None:
    app.help_print(command)


@contextmanager
def _silence() -> Iterator[None]:
    """Under `torchrun`, only the leader reports."""
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Ours as plain lines, once each. Those of other libraries stay as they are."""
    shown, show_other = set(), warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if not issubclass(category, FactsiftWarning):
            show_other(message, category, *place, **more)
        elif str(message) not in shown:
            shown.add(str(message))
            say(str(message))

    with warnings.catch_warnings(action="always", category=FactsiftWarning):
        warnings.showwarning = show
        yield


def run_as_program() -> int:
    """`main`, in a process of its own. Searching torch's objects for garbage would take half a second."""
    gc.set_threshold(100_000, 20, 20)
    sys.setswitchinterval(0.0005)  # a thread that is back from polars waits this long for its turn
    try:
        return main()
    finally:
        gc.freeze()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status: 2 for whatever the user can fix."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the terminal cannot show is no failure.
        sys.stdout.reconfigure(errors="backslashreplace")
    handler = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that staged files are removed
    try:
        with show_progress() if is_leader() else _silence(), _plain_warnings():
            app(arguments, exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:
        return 2
    except FactsiftError as error:
        print(f"factsift: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("factsift: stopped. Earlier output is untouched.", file=sys.stderr)
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough. Python would complain again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    finally:
        signal.signal(signal.SIGTERM, handler)
    return 0
