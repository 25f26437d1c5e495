"""What is held on a reader, and their erasure."""

from typing import TYPE_CHECKING

from edgerec.reports.calls import PublisherCall, Reply, ReportCall, Time

if TYPE_CHECKING:
    from edgerec.engine.publisher import Publisher


class HistoryRow(Reply):
    id: str
    time: Time


class ListRow(Reply):
    time: Time
    articles: tuple[str, ...]
    widget: str | None = None
    strategy: str | None = None
    clicked: tuple[str, ...] = ()


class ImpressionRow(HistoryRow):
    """A teaser: when they were last shown it, and how often, as a count that halves every day."""

    count: float


class ArmSums(Reply):
    arm: str
    sums: dict[str, float]


class ReaderReport(Reply, kw_only=True):
    id: str
    # The ids that were merged into that.
    aliases: list[str]
    last_active: Time | None
    views: list[HistoryRow]
    actions: dict[str, list[HistoryRow]]
    impressions: list[ImpressionRow]
    referrer: str | None
    earlier_referrer: str | None
    lists_served: list[ListRow]
    lists_shown: list[ListRow]
    # Clicks whose view has not come, and events whose article is not known yet.
    awaited: list[HistoryRow]
    experiment_arms: list[str]
    experiment_sums: list[ArmSums]
    interests: dict[str, float]
    portrait: dict[str, float]
    suggested_interests: list[str]


class GetReader(ReportCall[ReaderReport], frozen=True, kw_only=True):
    """All that memory holds on a reader, with their portrait and suggested interests."""

    ROUTE = "GET /v1/readers/{id}"
    id: str

    def answer(self, publisher: "Publisher", now: int) -> ReaderReport:
        from edgerec.reports.reader_export import export_reader

        return export_reader(publisher, self.id, now)


class ErasureReceipt(Reply):
    erased: bool
    was_in_memory: bool
    off_disk: bool
    # With `wait`: where the broker may still hold the reader, although all that can be removed is gone.
    remains_in: str | None = None


class DeleteReader(PublisherCall[ErasureReceipt], frozen=True, kw_only=True):
    """Erases a reader: from memory at once, and from the disk next. With `wait`, the reply waits for that too."""

    ROUTE = "DELETE /v1/readers/{id}"
    id: str
    wait: bool = False
