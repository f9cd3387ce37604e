"""`review`: a page for judging a run's facts."""

import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path

from factsift.core.errors import SettingsError
from factsift.core.paths import as_path, is_path
from factsift.reviewing.server import Server
from factsift.reviewing.session import Session


def review(run: str | Path, *, port: int | None = None, no_browser: bool = False) -> None:
    """Print the address of the page for the run in the folder `run`, and serve it until interrupted.

    Each verdict is on the disk in that folder before the page shows it.
    """
    if not is_path(run):
        raise SettingsError('review needs the folder of a run. Write it first, with result.save("results").')
    server = Server(Session(as_path(run)), port or 0)
    with suppress(KeyboardInterrupt):
        print(server.address, flush=True)
        print("Verdicts are saved as you give them. Stop with Ctrl-C.", file=sys.stderr)
        if not no_browser:  # a browser in the terminal would not return
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        server.serve()
