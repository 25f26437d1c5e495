"""The `edgerec` command."""

import gc
import io
import os
import sys
from typing import Annotated, ClassVar

import typer

from edgerec import __version__
from edgerec.cli.lazy import LazyGroup
from edgerec.domain.errors import UserError


class Commands(LazyGroup):
    COMMANDS: ClassVar = {
        "init": ("init:init", "Write a config for a site."),
        "serve": ("serve:serve", "Serve recommendations."),
        "doctor": ("doctor:doctor", "Check an installation, and say what to do."),
        "monitor": ("monitor:monitor", "Watch a server, or a capture, on the dashboard."),
        "replay": ("replay:replay", "Play a capture in process, at a server, or into a data folder."),
        "evaluate": ("evaluate:evaluate", "Compare strategies on a capture."),
        "report": ("report:report", "Analyse the reading patterns of a capture or a data folder."),
        "simulate": ("simulate:simulate", "Simulate a news site's readers."),
        "demo": ("demo:demo", "Show the dashboard, the desk and a small news site."),
        "import": ("import_feeds:import_feeds", "Load articles from feed files."),
        "rule": ("newsroom:rule", "Block, pin, boost and bury articles."),
        "why": ("newsroom:why", "Say why an article is or is not shown."),
        "export": ("newsroom:export", "Print all that is held on a reader, as JSON."),
        "erase": ("newsroom:erase", "Erase a reader from memory, the journal and the snapshots."),
        "publisher": ("publishers:publisher", "Remove a publisher and all its data."),
        "backup": ("backups:backup", "Write all state to one new file."),
        "restore": ("backups:restore", "Check a backup, and make a new data folder from it."),
    }


app = typer.Typer(
    cls=Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"edgerec {__version__}")
        raise typer.Exit


@app.callback()
def _edgerec(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """A real-time news recommender: what should this reader open next?"""


def main() -> None:
    # At our sizes BLAS threads only cost time. This must be said before NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # At Python's usual 700, the collector walks each batch of a capture's rows several times before it is freed.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="edgerec")
    except (UserError, OSError) as error:
        # Rich takes a while to import.
        from edgerec.reports.terminal import printable

        sys.exit(f"edgerec: {printable(str(error))}")
