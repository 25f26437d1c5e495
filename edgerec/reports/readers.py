"""What is held on a reader, and their erasure."""

from heapq import nlargest

from edgerec.domain.errors import NotFound
from edgerec.domain.times import iso
from edgerec.engine.publisher import Publisher
from edgerec.kernels.articles import NEVER
from edgerec.readers import ACTIONS
from edgerec.readers.portrait import learned_weights, portrait_of
from edgerec.reports.calls import PublisherCall, Reply, ReportCall, Time

SUGGESTIONS = 8
PORTRAIT_LISTED = 50


class HistoryRow(Reply):
    id: str
    time: Time


class ListRow(Reply):
    time: Time
    articles: tuple[str, ...]


class ReaderReport(Reply, kw_only=True):
    id: str
    # The ids that were merged into that.
    aliases: list[str]
    last_active: Time | None
    views: list[HistoryRow]
    actions: dict[str, list[HistoryRow]]
    referrer: str | None
    earlier_referrer: str | None
    lists_served: list[ListRow]
    experiment_arms: list[str]
    interests: dict[str, float]
    portrait: dict[str, float]
    suggested_interests: list[str]


class GetReader(ReportCall[ReaderReport], frozen=True, kw_only=True):
    """All that memory holds on a reader, with their portrait and suggested interests."""

    ROUTE = "GET /v1/readers/{id}"
    id: str

    def answer(self, publisher: Publisher, now: int) -> ReaderReport:
        catalogue, readers, zone = publisher.catalogue, publisher.readers, publisher.zone
        kept, *aliases = readers.ids_of(self.id)
        lists, arms = publisher.attributor.lists_of(kept), publisher.experiments.participants.get(kept, {})
        if not (kept in readers or lists or arms):
            raise NotFound("memory holds nothing on this reader")
        known, columns, depth = readers.numbers.get(kept, 0), readers.columns, publisher.settings.history_length
        histories = {
            action: [
                HistoryRow(catalogue.ids[id], iso(time, zone)) for id, time in columns.history(known, place, NEVER)
            ]
            for place, action in enumerate(ACTIONS)
        }
        interests, active_at = readers.interests.get(known, {}), columns.active_at[known]
        portrait = portrait_of(readers, known, catalogue, now, depth)
        learned = learned_weights(readers, known, catalogue, now, depth)
        undeclared = (label for label in learned if label not in interests)
        return ReaderReport(
            id=kept,
            aliases=aliases,
            last_active=iso(active_at, zone) if active_at else None,
            views=histories.pop("view"),
            actions={action: history for action, history in histories.items() if history},
            referrer=readers.sites.get(columns.referrers[known]),
            earlier_referrer=readers.sites.get(columns.earlier_referrers[known]),
            lists_served=[ListRow(iso(served.time, zone), served.articles) for served in lists],
            experiment_arms=list(arms),
            interests=interests,
            portrait={tag: portrait[tag] for tag in nlargest(PORTRAIT_LISTED, portrait, key=portrait.__getitem__)},
            suggested_interests=nlargest(SUGGESTIONS, undeclared, key=learned.__getitem__),
        )


class ErasureReceipt(Reply):
    erased: bool
    was_in_memory: bool
    off_disk: bool


class DeleteReader(PublisherCall[ErasureReceipt], frozen=True, kw_only=True):
    """Erases a reader: from memory at once, and from the disk next. With `wait`, the reply waits for that too."""

    ROUTE = "DELETE /v1/readers/{id}"
    id: str
    wait: bool = False
