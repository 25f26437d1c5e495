"""The calls that a site makes for its readers: events in, and lists out."""

from edgerec.domain.requests import LeftOut, Offer, Request
from edgerec.reports.calls import Call, PublisherCall, Rejection, Reply

# The kind of rejection for the rest of a large batch, if storage fails in its middle. Those may be sent again.
UNSTORED = "storage unavailable"


class Receipt(Reply):
    accepted: int
    rejected: list[Rejection]
    # From a page, on articles that are not known yet. They count once those are.
    waiting: int = 0


class PostEvents(Call[Receipt], frozen=True):
    """Reports one event, an array of them, or JSON Lines."""

    ROUTE = "POST /v1/events"
    # For events that name none.
    publisher: str | None = None


class Recommendations(Reply):
    request_id: str
    strategy: str
    articles: list[Offer]


class GetRecommend(PublisherCall[Recommendations], frozen=True, kw_only=True):
    """What should this reader open next?"""

    ROUTE = "GET /v1/recommend"
    request: Request = Request()


class PostRecommend(Call[Recommendations], frozen=True):
    """The same with its parameters as a body, which has room for a long `exclude`."""

    ROUTE = "POST /v1/recommend"
    # Or in the body.
    publisher: str | None = None


class Ranking(Recommendations):
    left_out: tuple[LeftOut, ...]


class PostRank(Call[Ranking], frozen=True):
    """Puts given articles in order for a reader, the best first."""

    ROUTE = "POST /v1/rank"
    # Or in the body.
    publisher: str | None = None


class Box(Reply):
    widget: str | None
    request_id: str
    strategy: str
    articles: list[Offer]


class Boxes(Reply):
    boxes: list[Box]


class PostPage(Call[Boxes], frozen=True):
    """Fills a page's boxes, in order and with no article twice. With `view`, it records the page's view first."""

    ROUTE = "POST /v1/page"
    # Or in the body.
    publisher: str | None = None


class StrategyRow(Reply):
    name: str
    description: str
    default: bool


class StrategiesReport(Reply):
    strategies: list[StrategyRow]


class GetStrategies(Call[StrategiesReport], frozen=True):
    """The strategies that a request may name."""

    ROUTE = "GET /v1/strategies"
    publisher: str | None = None


class Teaser(Reply):
    id: str
    title: str | None
    url: str | None
    image: str | None
    reason: str
    category: str | None = None
    published_at: str | None = None
    summary: str | None = None
    author: str | None = None
    premium: bool | None = None


class Teasers(Reply):
    request_id: str | None
    articles: list[Teaser]


class PageRecommend(PublisherCall[Teasers], frozen=True):
    """A list for a page. It has no scores, and no reason that could tell of a reader's history."""

    ROUTE = "POST /page/recommend"


class Order(Reply):
    request_id: str | None
    # As they were given, the best first, without those that are withheld.
    articles: list[str]


class PageRank(PublisherCall[Order], frozen=True):
    """Puts a list that is on a page in order."""

    ROUTE = "POST /page/rank"


class TeaserBox(Reply):
    widget: str | None
    request_id: str | None
    articles: list[Teaser]


class TeaserBoxes(Reply):
    boxes: list[TeaserBox]
    # Why the view did not count, if it was refused.
    view_refused: str | None = None


class PageBoxes(PublisherCall[TeaserBoxes], frozen=True):
    """A page's view and all its boxes, from the browser. The lists are like those of `/page/recommend`."""

    ROUTE = "POST /page/boxes"


class PageEvents(PublisherCall[Receipt], frozen=True):
    """Readers' events from a page."""

    ROUTE = "POST /page/events"
