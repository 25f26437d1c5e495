"""Finds articles for editors: by words of the title, by id or by address."""

from heapq import heappush, heappushpop
from itertools import filterfalse, islice
from typing import Annotated

from msgspec import Meta

from edgerec.catalogue import Catalogue
from edgerec.catalogue.addresses import is_home_page
from edgerec.domain.steps import Steps
from edgerec.domain.times import HOUR, iso
from edgerec.engine.publisher import Publisher
from edgerec.kernels.articles import NEVER
from edgerec.reports.calls import MOST_ROWS, Count, Reply, SteppedCall, Time
from edgerec.reports.marks import marks_of

Query = Annotated[str, Meta(description="words of a title, or an article's id, guid or address")]
# A match scores (views + VIEWS_OF_ANY) / (hours of age + HOURS_OF_ANY) ** GRAVITY. The offsets give a new one a chance.
VIEWS_OF_ANY, HOURS_OF_ANY, GRAVITY = 10, 12, 2


class FoundArticle(Reply, kw_only=True):
    id: str
    title: str | None
    url: str | None
    section: str | None
    author: str | None
    published_at: Time | None
    # Since it was first seen, as rankings count them.
    views: int
    blocked: bool
    pinned: bool


class ArticlesReport(Reply):
    articles: list[FoundArticle]


class GetArticles(SteppedCall[ArticlesReport], frozen=True, kw_only=True):
    """Finds articles: exact matches first, then recent and much-read ones. With no `q`, the newest."""

    ROUTE = "GET /v1/articles"
    q: Query = ""
    limit: Count = 20

    def steps(self, publisher: Publisher, now: int) -> Steps[ArticlesReport]:
        catalogue, query, limit = publisher.catalogue, self.q.strip(), min(self.limit, MOST_ROWS)
        if query:
            by_title = yield from _best_by_title(catalogue, query, limit, now)
            found = list(dict.fromkeys([named_by(catalogue, query), *by_title]))
        else:
            found = list(islice(catalogue.recency.newest(-NEVER, NEVER), limit))
        rows: list[FoundArticle] = []
        for article in found:
            if len(rows) < limit and catalogue.columns.held.has(article):
                rows.append(_row(publisher, article, now))
            yield
        return ArticlesReport(rows)


def named_by(catalogue: Catalogue, name: str) -> int:
    """The held article with this id, guid or address, or 0. A pasted address may lack its scheme, or have any query."""
    address = name if "//" in name or name.startswith("/") else f"//{name}"
    guesses = (address, address.partition("#")[0].partition("?")[0])
    for spelling in (name, *filterfalse(is_home_page, guesses)):
        if catalogue.columns.held.has(article := catalogue.find(spelling)):
            return article
    return 0


def _best_by_title(catalogue: Catalogue, query: str, limit: int, now: int) -> Steps[list[int]]:
    best: list[tuple[bool, float, int]] = []
    for matches in catalogue.titles.search(query):
        if matches:
            views, publish_time = catalogue.columns.views, catalogue.columns.publish_time
            for article, is_whole in matches:
                hours = abs(now - publish_time(article)) / HOUR
                score = (views[article] + VIEWS_OF_ANY) / (hours + HOURS_OF_ANY) ** GRAVITY
                (heappush if len(best) < limit else heappushpop)(best, (is_whole, score, article))
            # A column cannot grow in place while it is held.
            del views
        yield
    return [article for *_, article in sorted(best, reverse=True)]


def _row(publisher: Publisher, article: int, now: int) -> FoundArticle:
    known = publisher.catalogue.article(article)
    return FoundArticle(
        id=known.id,
        title=known.title or None,
        url=known.url,
        section=known.category,
        author=known.author,
        published_at=None if known.published_at is None else iso(known.published_at, publisher.zone),
        views=known.views,
        **marks_of(publisher, article, now)._asdict(),
    )
