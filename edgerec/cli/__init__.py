"""The `edgerec` command."""

import gc
import io
import sys
from typing import Annotated

import typer

from edgerec import __version__
from edgerec.cli import demo, evaluate, import_feeds, monitor, newsroom, replay, report, serve, simulate
from edgerec.domain.errors import UserError
from edgerec.reports.terminal import printable

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    serve.serve,
    monitor.monitor,
    replay.replay,
    evaluate.evaluate,
    report.report,
    simulate.simulate,
    demo.demo,
):
    app.command()(command)
app.command("import")(import_feeds.import_feeds)
app.add_typer(newsroom.rule, name="rule")
for command in (newsroom.why, newsroom.export, newsroom.erase):
    app.command()(command)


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
    # At Python's usual 700, the collector walks each batch of a capture's rows several times before it is freed.
    gc.set_threshold(20_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="edgerec")
    except (UserError, OSError) as error:
        sys.exit(f"edgerec: {printable(str(error))}")
