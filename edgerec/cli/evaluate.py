"""`edgerec evaluate`."""

from typing import TYPE_CHECKING, Annotated

from rich import box
from rich.console import Console
from rich.table import Table
from typer import Option

from edgerec.cli import options
from edgerec.cli.progress import CaptureProgress, print_json, print_problems
from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.times import Span
from edgerec.reports.terminal import DASH, decimal, percent

if TYPE_CHECKING:
    from edgerec.formats.capture import ReadOptions
    from edgerec.offline.evaluate import EvaluationReport

USUAL_BASELINE = "most-impressed"


@options.reading_captures
def evaluate(
    reading: "ReadOptions",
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
    """Compare strategies on a capture. Do they offer the next article read, and rank clicked teasers first?"""
    from edgerec.engine import Engine
    from edgerec.formats.capture import Capture
    from edgerec.offline.evaluate import Evaluation
    from edgerec.offline.fold import Fold
    from edgerec.recommend import STRATEGIES, find_strategy

    try:
        names = [find_strategy(name).name for name in dict.fromkeys([*(strategies or STRATEGIES), baseline])]
        warm_up_span = 0 if warm_up.rstrip("smhd") == "0" else Span.parse(warm_up)
    except (BadInput, ValueError) as error:
        raise UserError(str(error)) from None
    settings = options.configured(config)
    capture = Capture(files, options.with_publisher(reading, settings))
    progress = CaptureProgress(capture, "Evaluating")
    fold = Fold(Engine(settings, "lists"), progress.on_progress)
    evaluation = Evaluation(fold, names, every, warm_up_span)
    with progress.bar:
        evaluation.run(capture.read_ahead(), progress.on_refusal)
    report = evaluation.report(baseline)
    if not (report.cases or report.shown_lists.cases):
        raise UserError(
            f"nothing to score in {fold.applied:,} events: after the warm-up of {warm_up}, no reader opened "
            "a second article within 30 minutes, or chose within a shown list; check the reader column, "
            "or try --warm-up 0"
        )
    if as_json:
        print_json(report, capture)
    else:
        console = Console(highlight=False)
        _print_tables(report, console)
        print_problems(capture, console)


def _print_tables(report: "EvaluationReport", console: Console) -> None:
    console.print(f"From {report.events:,} events. ± is half the 95 % interval, from resampling readers.")
    for title, task, print_task in (
        ("Next-read task", report, _print_next_read),
        ("Shown-lists task", report.shown_lists, _print_shown_lists),
    ):
        found = f"{task.cases:,} cases by {task.readers:,} readers" if task.cases else "no cases"
        console.print(f"\n[bold]{title}[/]: {found}.")
        if task.cases:
            print_task(report, console)


def _print_next_read(report: "EvaluationReport", console: Console) -> None:
    quality = _table("Hit rate@6", "MRR@6", f"Hit rate vs\n{report.baseline}")
    details = _table("First\nvisit", "Later\nvisit", "News-\nREEL", "Cover-\nage", "Filler", "p50\nms", "p99\nms")
    for name, row in sorted(report.strategies.items(), key=lambda entry: -entry[1].hit_rate):
        gain = DASH if name == report.baseline else _estimate(row.hit_rate_gain, row.hit_rate_gain_interval, "+")
        quality.add_row(
            name, _estimate(row.hit_rate, row.hit_rate_interval), _estimate(row.mrr, row.mrr_interval), gain
        )
        details.add_row(
            name,
            decimal(row.hit_rate_first_time, 3),
            decimal(row.hit_rate_returning, 3),
            decimal(row.newsreel_score, 4),
            percent(row.coverage),
            percent(row.filler_share, 0),
            decimal(row.latency["p50_ms"]),
            decimal(row.latency["p99_ms"]),
        )
    console.print(quality, details)
    console.print("First and later visit are hit rates. NewsREEL is the contest's offline score.")


def _print_shown_lists(report: "EvaluationReport", console: Console) -> None:
    table = _table("AUC", "MRR", "nDCG", f"AUC vs\n{report.baseline}")
    # With edges, the longest name would not fit in 80 columns.
    table.show_edge = False
    for name, row in sorted(report.shown_lists.strategies.items(), key=lambda entry: -entry[1].auc):
        table.add_row(
            name,
            _estimate(row.auc, row.auc_interval),
            _estimate(row.mrr, row.mrr_interval),
            _estimate(row.ndcg, row.ndcg_interval),
            DASH if name == report.baseline else _estimate(row.auc_gain, row.auc_gain_interval, "+"),
        )
    console.print(table)
    console.print("AUC is the chance that a clicked article is ranked above another of its list.")


def _table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, 0))
    table.add_column("Strategy", no_wrap=True)
    for header in headers:
        table.add_column(header, justify="right", min_width=6 if len(headers) > 3 else 16)
    return table


def _estimate(value: float, interval: list[float] | None, sign: str = "") -> str:
    return f"{value:{sign}.3f}" + (f" ±{(interval[1] - interval[0]) / 2:.3f}" if interval else "")
