"""One publisher's decayed view counts and co-visitation tables, as blend_inputs.py lists them."""

from collections.abc import Iterable

from edgerec.domain.settings import PublisherSettings
from edgerec.domain.state import Kept, Named, Stateful
from edgerec.features.blend_inputs import (
    COVISITATION_FEATURES,
    NEXT_SLOW,
    READ_EARLIER,
    READ_LATER,
    RETIRED,
    TABLES,
    VIEW_COUNTS,
    VIEWS_SLOW,
    Table,
)
from edgerec.kernels.articles import ArticleColumns, Mask
from edgerec.kernels.context import key_kind
from edgerec.kernels.counting import ActiveCounts, TableWriter
from edgerec.kernels.covisitation import CovisitationTable
from edgerec.kernels.retrieval import Retrieval, TableReader
from edgerec.kernels.view_counts import ViewCounts


class Covisitation(Stateful):
    view_counts: Kept[Named[ViewCounts]]
    tables: Kept[Named[CovisitationTable]]
    active: Kept[ActiveCounts]

    def __init__(self, settings: PublisherSettings, articles: ArticleColumns) -> None:
        counts = self.view_counts = Named(
            {c.name: ViewCounts(c.half_life, c.onward, c.weight) for c in VIEW_COUNTS}, RETIRED
        )
        tables = self.tables = Named(
            {t.name: CovisitationTable(t.half_life, t.most_keys(settings), bool(settings.origins)) for t in TABLES},
            RETIRED,
        )
        writers = [
            TableWriter(tables[t.name], key_kind(t.key), t.reads, t.by_votes, t.counts_entries, t.is_mirrored)
            for t in TABLES
        ]
        self.active = ActiveCounts(
            articles, settings.active_articles, list(counts.values()), counts[VIEWS_SLOW.name], writers
        )
        self.readers = {
            f.name: TableReader(
                tables[f.table.name], key_kind(f.key), VIEW_COUNTS.index(f.baseline), f.weight, f.notable, f.reason
            )
            for f in COVISITATION_FEATURES
        }
        self.retrieval = Retrieval(self.active, list(self.readers.values()))

    def also_read(self, keys: Iterable[int], mask: Mask, count: int, is_public: bool) -> list[tuple[int, float]]:
        """What the readers of these articles read besides, by decayed votes."""
        self._sum((READ_LATER, READ_EARLIER), keys, is_public)
        self.retrieval.select(mask, count)
        return self.retrieval.chosen()

    def read_after(self, key: int, count: int) -> list[tuple[int, float]]:
        """What was opened right after this article of late, with each one's share."""
        total = self._sum((NEXT_SLOW,), (key,), is_public=False)
        self.retrieval.select(Mask(), count)
        return [(article, views / total) for article, views in self.retrieval.chosen()]

    def _sum(self, tables: tuple[Table, ...], keys: Iterable[int], is_public: bool) -> float:
        self.retrieval.clear()
        return sum(
            self.retrieval.add_counts(self.tables[table.name], key, is_public) for key in keys for table in tables
        )
