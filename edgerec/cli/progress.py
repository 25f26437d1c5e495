"""Tells the user how reading a capture is going, and what was wrong with it."""

from typing import TYPE_CHECKING

import msgspec
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from edgerec.domain.errors import BadInput
from edgerec.domain.events import AnyEvent
from edgerec.reports.terminal import plain

if TYPE_CHECKING:
    from edgerec.formats.capture import Capture

messages = Console(stderr=True, highlight=False, soft_wrap=True)


class CaptureProgress:
    """A progress bar on a terminal, and nothing in a pipe."""

    def __init__(self, capture: "Capture", verb: str) -> None:
        self._capture = capture
        self.bar = Progress(
            TextColumn(verb),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[events]:,} events"),
            TimeRemainingColumn(),
            console=messages,
            transient=True,
            refresh_per_second=4,
            disable=not messages.is_terminal,
        )
        self._task = self.bar.add_task(verb, total=capture.total_bytes, events=0)

    def on_progress(self, played: int) -> None:
        self.bar.update(self._task, completed=self._capture.bytes_read, events=played)

    def on_refusal(self, _: AnyEvent, error: BadInput) -> None:
        """The first of a kind is told at once: the same may be in store for every event."""
        if error.kind not in self._capture.problems.counts:
            messages.print(plain(f"Refused: {error}", "yellow"))
        self._capture.problems.add(error.kind, str(error))


def print_json(result: msgspec.Struct, capture: "Capture") -> None:
    problems = {"skipped": capture.problems.counts, "notes": capture.notes}
    print(msgspec.json.encode(msgspec.structs.asdict(result) | problems).decode())


def print_problems(capture: "Capture", console: Console) -> None:
    for note in capture.notes:
        console.print(plain(f"Note: {note}"), soft_wrap=True)
    problems = capture.problems
    for kind, count in problems.counts.most_common():
        console.print(plain(f"Skipped {count:,}: {kind}", "yellow"))
        for file, line, reason in problems.examples[kind]:
            console.print(plain(f"  {file}, line {line}: {reason}" if file else f"  {reason}"), soft_wrap=True)
