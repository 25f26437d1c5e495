"""What the readers of captures share: their options, and the record of what went wrong."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from secrets import token_bytes
from typing import NamedTuple

from edgerec.domain.errors import BadInput, UserError
from edgerec.domain.events import AnyEvent
from edgerec.domain.settings import Limits
from edgerec.domain.times import REORDER_WINDOW
from edgerec.formats.capture.filters import Condition
from edgerec.formats.capture.redaction import redacted
from edgerec.formats.dates import DOUBTFUL_ORDER, DateOrder

EXAMPLES_PER_KIND = 5
DEFAULT_PUBLISHER = "default"
UNNAMED = f'rows that name no publisher and are given "{DEFAULT_PUBLISHER}" (see --publisher)'


@dataclass(frozen=True)
class ReadOptions:
    publisher: str | None = None
    # Our field -> their header.
    columns: Mapping[str, str] = field(default_factory=dict)
    timezone: tzinfo = UTC
    date_order: DateOrder | None = None
    encoding: str = "utf-8-sig"
    window: int = REORDER_WINDOW
    limits: Limits = field(default_factory=Limits)
    where: tuple[Condition, ...] = ()
    # An nginx log_format or an Apache LogFormat.
    log_format: str | None = None
    # The scheme and host of pages that are named by their path alone.
    site: str | None = None
    # A journal's ticks say only what the clock of the server that wrote it said.
    keeps_ticks: bool = False
    # Keys the hash that names an access log's readers. It is never written, so no address can be tried against it.
    reader_key: bytes = field(default_factory=token_bytes, repr=False, compare=False)


class EventBatch(NamedTuple):
    """Events in file order, and the length of the text they came from, which stands for their size."""

    events: list[AnyEvent]
    characters: int


class BadLine(NamedTuple):
    file: str
    line: int
    reason: str


class Problems:
    """Every skipped line is counted, and the first few of each kind are kept."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, list[BadLine]] = {}

    @property
    def total(self) -> int:
        return self.counts.total()

    def add(self, kind: str, reason: str, file: str = "", line: int = 0, count: int = 1) -> None:
        self.counts[kind] += count
        if len(examples := self.examples.setdefault(kind, [])) < EXAMPLES_PER_KIND:
            examples.append(BadLine(file, line, reason))

    def take(self) -> "Problems":
        """Moves all so far to a new record."""
        taken = Problems()
        taken.counts, taken.examples, self.counts, self.examples = self.counts, self.examples, Counter(), {}
        return taken

    def merge(self, later: "Problems") -> None:
        self.counts += later.counts
        for kind, examples in later.examples.items():
            self.examples[kind] = [*self.examples.get(kind, ()), *examples][:EXAMPLES_PER_KIND]


class Diagnostics:
    """Collects the bad lines and the remarks of one source. A remark is counted, and is not a fault."""

    def __init__(self, problems: Problems, remarks: Counter[str]) -> None:
        self.file = ""
        self.first_problem: BadLine | None = None
        self.left_out = 0
        self._problems = problems
        self._remarks = remarks

    def bad_line(self, line: int, error: BadInput, count: int = 1) -> None:
        """Raises UserError for a doubtful date order, as the file's other dates may then be misread."""
        reason = redacted(str(error))
        if error.kind == DOUBTFUL_ORDER:
            raise UserError(f"{self.file}, line {line}: {reason}")
        self._problems.add(error.kind, reason, self.file, line, count)
        first = self.first_problem
        if first is None or (first.file == self.file and line < first.line):
            self.first_problem = BadLine(self.file, line, reason)

    def remark(self, text: str, count: int = 1) -> None:
        if count:
            self._remarks[text] += count

    def leave_out(self, what: str, count: int = 1) -> None:
        """Counts rows that are sound and not wanted."""
        self.left_out += count
        self.remark(f"left out {what}", count)

    def nothing_usable(self, otherwise: str) -> UserError:
        if self.first_problem is None:
            return UserError(f"{self.file}: {otherwise}")
        file, line, reason = self.first_problem
        return UserError(f"{file} has no usable line; line {line}: {reason}")
