"""`edgerec evaluate`."""

from typing import Annotated

import orjson
from rich import box
from rich.console import Console
from rich.table import Table
from typer import Option

from edgerec.cli import options
from edgerec.cli.progress import CaptureProgress, print_problems, problems_as_json
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.times import Span
from edgerec.engine import Engine
from edgerec.formats.capture import Capture, ReadOptions
from edgerec.offline.evaluate import Evaluation, Figures
from edgerec.recommend import STRATEGIES, find_strategy
from edgerec.reports.terminal import DASH, percent

USUAL_BASELINE = "most-impressed"


@options.reading_captures
def evaluate(
    reading: ReadOptions,
    files: options.Files,
    strategies: Annotated[
        list[str] | None, Option("--strategy", metavar="NAME", help="May be repeated. [default: all]")
    ] = None,
    baseline: Annotated[str, Option(metavar="NAME", help="The strategy that others are set against.")] = USUAL_BASELINE,
    every: Annotated[int, Option(min=1, metavar="N", help="Ask every Nth case; 1 suits a small capture.")] = 20,
    warm_up: Annotated[str, Option(metavar="SPAN", help="Ask nothing in this first stretch; may be 0.")] = "24h",
    config: options.ConfigFile = None,
    as_json: options.AsJson = False,
) -> None:
    """Compare strategies on a capture. How often is the reader's next article among the six offered?"""
    try:
        names = [find_strategy(name).name for name in dict.fromkeys([*(strategies or STRATEGIES), baseline])]
        warm_up_span = 0 if warm_up.rstrip("smhd") == "0" else Span.parse(warm_up)
    except (BadInput, ValueError) as error:
        raise UserError(str(error)) from None
    settings = options.configured(config)
    capture = Capture(files, reading)
    evaluation, progress = (
        Evaluation(Engine(settings, "lists"), names, every, warm_up_span),
        CaptureProgress(capture, "Evaluating"),
    )
    with progress.bar:
        evaluation.run(capture.read_ahead(), progress.on_refusal, progress.on_progress)
    if not evaluation.cases:
        raise UserError(
            f"nothing to score in {evaluation.events:,} events: after the warm-up of {warm_up}, no reader opened "
            "a second article within 30 minutes; check the reader column, or try --warm-up 0"
        )
    figures = evaluation.figures(baseline)
    if as_json:
        print(orjson.dumps(figures | problems_as_json(capture)).decode())
    else:
        console = Console(highlight=False)
        _print_tables(figures, console)
        print_problems(capture, console)


def _print_tables(figures: Figures, console: Console) -> None:
    console.print(
        f"[bold]Next-read task[/]: {figures['cases']:,} cases by {figures['readers']:,} readers, "
        f"from {figures['events']:,} events.\n± is half the 95 % interval, from resampling readers."
    )
    quality = _table("Hit rate@6", "MRR@6", f"Hit rate vs\n{figures['baseline']}")
    details = _table("First\nvisit", "Later\nvisit", "News-\nREEL", "Cover-\nage", "Filler", "p50\nms", "p99\nms")
    for name, row in sorted(figures["strategies"].items(), key=lambda entry: -entry[1]["hit_rate"]):
        gain = DASH if name == figures["baseline"] else _estimate(row, "hit_rate_gain", sign="+")
        quality.add_row(name, _estimate(row, "hit_rate"), _estimate(row, "mrr"), gain)
        details.add_row(
            name,
            *(DASH if row[key] is None else f"{row[key]:.3f}" for key in ("hit_rate_first_time", "hit_rate_returning")),
            f"{row['newsreel_score']:.4f}",
            percent(row["coverage"]),
            percent(row["filler_share"], 0),
            *(f"{row['latency'][key]:.2f}" for key in ("p50_ms", "p99_ms")),
        )
    console.print(quality, details)
    console.print("First and later visit are hit rates. NewsREEL is the contest's offline score.")


def _table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0))
    table.add_column("Strategy", no_wrap=True)
    for header in headers:
        table.add_column(header, justify="right", min_width=6 if len(headers) > 3 else 16)
    return table


def _estimate(row: Figures, key: str, sign: str = "") -> str:
    interval = row[f"{key}_interval"]
    return f"{row[key]:{sign}.3f}" + (f" ±{(interval[1] - interval[0]) / 2:.3f}" if interval else "")
