"""`edgerec report`."""

from datetime import datetime
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from rich import box
from rich.console import Console
from rich.table import Column, Table
from typer import Option

from edgerec.cli import options
from edgerec.cli.progress import CaptureProgress, messages, print_json, print_problems
from edgerec.domain.errors import UserError, quoted
from edgerec.domain.settings import overridden
from edgerec.domain.times import DAY, Span
from edgerec.reports.operations import GetPublishers
from edgerec.reports.terminal import plain

if TYPE_CHECKING:
    from edgerec.formats.capture import ReadOptions
    from edgerec.reports.capture import PublisherAnalysis
    from edgerec.reports.capture.parts import TextTable

LONGEST = Span(400 * DAY)


@options.reading_captures
def report(
    reading: "ReadOptions",
    files: options.Files,
    html: Annotated[Path | None, Option(metavar="FILE", help="Write one self-contained page with charts.")] = None,
    as_json: options.AsJson = False,
    by: Annotated[
        Literal["clicks", "views"] | None, Option(help="[default: clicks, or views where clicks are few]")
    ] = None,
    day: Annotated[
        datetime | None, Option(formats=["%Y-%m-%d"], metavar="DATE", help="The day to draw. [default: the busiest]")
    ] = None,
    only: Annotated[str | None, Option(metavar="NAME", help="Report on this publisher alone.")] = None,
    config: options.ConfigFile = None,
) -> None:
    """Analyse the reading patterns of a capture or a data folder."""
    from edgerec.engine import Engine
    from edgerec.formats.capture import Capture
    from edgerec.offline.fold import Fold
    from edgerec.reports.capture import CaptureReport, analyse

    if html:
        _check_page(html)
    settings = options.configured(config)
    engine = Engine(overridden(settings, analytics_for=LONGEST), "reports")
    capture = Capture(files, options.with_publisher(reading, settings), follows_journal=True)
    progress = CaptureProgress(capture, "Reading")
    with progress.bar:
        fold = Fold(engine, progress.on_progress, is_admitted=capture.is_as_written)
        fold.run(capture.read_ahead(), progress.on_refusal)
    names = [row.name for row in GetPublishers().answer(engine).publishers if only in (None, row.name)]
    # A journal may have nothing but ticks left of a publisher.
    names = [name for name in names if any(engine.publishers[name].totals.counts.values())]
    if not names:
        raise UserError(f"the capture has no event of {quoted(only)}" if only else "no event could be read")
    analyses = [analyse(name, engine.publishers[name], by, day and day.date()) for name in names]

    if html:
        from edgerec.reports.capture.page import render_page

        skipped = [f"Skipped {count:,}: {kind}" for kind, count in capture.problems.counts.items()]
        html.write_text(render_page(analyses, skipped), encoding="utf-8")
        messages.print(plain(f"Wrote {html}"))
    if as_json:
        print_json(CaptureReport(analyses), capture)
    elif not html:
        for analysis in analyses:
            _print(analysis, Console(highlight=False))
    print_problems(capture, messages)


def _check_page(html: Path) -> None:
    """Before the reading, which can take a while."""
    if not find_spec("jinja2"):
        raise UserError("--html needs the report extra: pip install 'edgerec[report]'")
    if not html.parent.is_dir() or html.is_dir():
        raise UserError(f"cannot write {html}: name a file in a folder that exists")
    if html.exists() and html.suffix not in (".html", ".htm"):
        raise UserError(f"{html} exists and is not a web page: --html takes the name of the page to write")


def _print(analysis: "PublisherAnalysis", console: Console) -> None:
    from edgerec.reports.capture.sections import introduction, sections

    console.rule(plain(analysis.publisher, "bold"), align="left")
    console.print(*map(plain, introduction(analysis)), sep="\n")
    for section in sections(analysis, with_day=False):
        console.print("", plain(section.title, "bold"), plain(section.finding), sep="\n")
        if section.table:
            console.print("", _drawn(section.table), sep="\n")
        console.print(plain(section.guide, "dim"))


def _drawn(table: "TextTable") -> Table:
    columns = [
        Column(header.rstrip(">"), justify="right" if header.endswith(">") else "left", no_wrap=number > 0)
        for number, header in enumerate(table.headers)
    ]
    # A title with no spaces goes on in the next line, and is not cut.
    columns[0].overflow = "fold"
    drawn = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for row in table.rows:
        drawn.add_row(*map(plain, row))
    return drawn
