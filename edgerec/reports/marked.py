"""Which of some articles are blocked or pinned, for a screen that lists them."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Self
from urllib.parse import quote, unquote

from msgspec import Meta

from edgerec.engine.publisher import Publisher
from edgerec.reports.calls import Reply, ReportCall
from edgerec.reports.marks import marks_of

# With each % encoded again, this still fits a request line.
_CHARACTERS_A_CALL = 4000


class MarksReport(Reply):
    blocked: list[str]
    pinned: list[str]


class GetMarks(ReportCall[MarksReport], frozen=True, kw_only=True):
    """Those of the articles that a rule in force blocks or pins."""

    ROUTE = "GET /v1/marks"
    ids: Annotated[str, Meta(description="articles' ids, each percent-encoded, with commas between")]

    @classmethod
    def covering(cls, publisher: str, ids: Iterable[str]) -> Iterator[Self]:
        """As few calls as will hold the ids."""
        listed = ""
        for id in (quote(id, safe="") for id in ids):
            if listed and len(listed) + len(id) > _CHARACTERS_A_CALL:
                yield cls(publisher=publisher, ids=listed)
                listed = ""
            listed = f"{listed},{id}" if listed else id
        if listed:
            yield cls(publisher=publisher, ids=listed)

    def answer(self, publisher: Publisher, now: int) -> MarksReport:
        numbers = publisher.catalogue.numbers
        marks = {id: marks_of(publisher, numbers[id], now) for id in map(unquote, self.ids.split(",")) if id in numbers}
        return MarksReport([id for id in marks if marks[id].blocked], [id for id in marks if marks[id].pinned])
