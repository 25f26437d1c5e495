"""What a report is made of. The page draws all of it, and the terminal its sentences and tables."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class TextTable:
    # A header that ends in > is of a column of numbers.
    headers: list[str]
    rows: list[list[str]]
    # By column, the length of a bar for each row, from 0 to 1.
    bars: dict[int, list[float | None]] = field(default_factory=dict)


@dataclass(frozen=True)
class HourColumn:
    hour: str
    # From 0 to 1. An hour with no value has no column.
    height: float | None
    value: str


@dataclass(frozen=True)
class HourChart:
    """One value for each hour of a day."""

    y_name: str
    x_name: str
    # From the top down.
    ticks: tuple[str, str, str]
    columns: list[HourColumn]


@dataclass(frozen=True)
class Timeline:
    x_name: str
    hours: list[str]
    # Each article's name, and its rank in each hour.
    rows: list[tuple[str, list[int | None]]]


@dataclass(frozen=True)
class RankedArticle:
    name: str
    count: int
    is_new: bool


@dataclass(frozen=True)
class HourPanel:
    hour: str
    summary: str
    top: list[RankedArticle]
    # The highest counts, by rank.
    curve: list[int]


@dataclass(frozen=True)
class Section:
    title: str
    finding: str
    # What is shown, and how to read it.
    guide: str
    table: TextTable | None = None
    charts: list[HourChart] = field(default_factory=list)
    timeline: Timeline | None = None
    panels: list[HourPanel] = field(default_factory=list)
