"""One article, and stories: articles on one event, together."""

from collections import Counter
from heapq import nlargest
from itertools import chain, dropwhile, islice

from edgerec.analytics.hours import MEASURES, Scope
from edgerec.catalogue import Article
from edgerec.domain.errors import NotFound, quoted
from edgerec.domain.steps import Steps
from edgerec.domain.times import iso
from edgerec.engine.publisher import Publisher
from edgerec.kernels.articles import NEVER, Mask
from edgerec.kernels.keys import key_of
from edgerec.reports.calls import ArticleName, Count, Headline, Reply, ReportCall, SteppedCall, Time, title_of

READ_AFTER = 10
# Stories are looked for among this many of the most read articles, and of the newest.
LOOKED_AT = 300
ARTICLES_LISTED = 20
TAGS_LISTED = 8
_AS_CATALOGUED = (
    *("id", "title", "summary", "author", "url", "image", "category", "tags", "source"),
    *("premium", "video", "recommendable", "gone", "category_is_guessed"),
)


class ArticleHour(Reply):
    start: Time
    clicks: int
    views: int


class NextRead(Headline, kw_only=True):
    share: float


class ArticleReport(Reply, kw_only=True):
    id: str
    # Its guids, earlier ids and addresses.
    aliases: list[str]
    title: str | None
    summary: str | None
    author: str | None
    url: str | None
    image: str | None
    category: str | None
    tags: tuple[str, ...]
    source: str | None
    premium: bool
    video: bool
    recommendable: bool
    gone: bool
    category_is_guessed: bool
    story: str
    language: str | None
    keywords: tuple[str, ...]
    entities: list[str]
    entity_kinds: dict[str, str]
    topics: tuple[str, ...]
    first_seen: Time
    published_at: Time | None
    expires_at: Time | None
    history: list[ArticleHour]
    read_after: list[NextRead]


class GetArticle(ReportCall[ArticleReport], frozen=True, kw_only=True):
    """An article, its hourly history, and what is read after it."""

    ROUTE = "GET /v1/articles/{id}"
    id: ArticleName
    scope: Scope = "all"

    def answer(self, publisher: Publisher, now: int) -> ArticleReport:
        id, hours, zone, ids = (
            publisher.catalogue.identify(self.id),
            publisher.hours,
            publisher.zone,
            publisher.catalogue.ids,
        )
        known = publisher.catalogue.get(id)
        if known is None:
            raise NotFound(f"there is no article {quoted(id)}")
        analysis = publisher.features.content.library.analyses.get(id)
        entities = analysis.entities if analysis else ()
        history = (
            ArticleHour(iso(start, zone), *(hours.tally(start, by, self.scope).counts.get(id, 0) for by in MEASURES))
            for start in hours.starts(now)
        )
        return ArticleReport(
            **{name: getattr(known, name) for name in _AS_CATALOGUED},
            aliases=[name for name in publisher.catalogue.names.aliases.get(known.number, ()) if name != id],
            story=publisher.features.content.story_of(id),
            language=known.language or (analysis.language if analysis else None),
            keywords=analysis.keywords if analysis else (),
            entities=[name for name, _ in entities],
            entity_kinds=dict(entities),
            topics=analysis.topics if analysis else (),
            first_seen=iso(known.first_seen, zone),
            published_at=None if known.published_at is None else iso(known.published_at, zone),
            expires_at=None if known.expires_at is None else iso(known.expires_at, zone),
            history=list(dropwhile(lambda hour: not (hour.clicks or hour.views), history)),
            read_after=[
                NextRead(id=ids[follower], title=title_of(publisher, ids[follower]), share=share)
                for follower, share in publisher.features.covisitation.read_after(key_of(id), READ_AFTER)
            ],
        )


class GetArticleByQuery(GetArticle, frozen=True, kw_only=True):
    """An article, for an id that cannot be in a path: proxies and browsers rewrite `%2F` and `..` there."""

    ROUTE = "GET /v1/article"

    @classmethod
    def reply_type(cls) -> type[ArticleReport]:
        return ArticleReport


class StoryArticle(Headline, kw_only=True):
    source: str | None


class StoryRow(Reply, kw_only=True):
    id: str
    # For all readers together: the number of its articles.
    resonance: int
    votes: float
    sources: list[str]
    tags: list[str]
    articles: list[StoryArticle]


class StoriesReport(Reply):
    stories: list[StoryRow]


class GetStories(SteppedCall[StoriesReport], frozen=True, kw_only=True):
    """Articles on one event, together; the most read of late first."""

    ROUTE = "GET /v1/stories"
    limit: Count = 20

    def steps(self, publisher: Publisher, now: int) -> Steps[StoriesReport]:
        catalogue, content, votes = publisher.catalogue, publisher.features.content, publisher.features.popularity.votes

        def votes_for(article_id: str) -> float:
            return votes.value(catalogue.numbers[article_id], now)

        most_read = (article for article, _ in votes.top(Mask(), LOOKED_AT, now))
        newest = islice(catalogue.recency.newest(-NEVER, NEVER), LOOKED_AT)
        lively = [catalogue.ids[article] for article in chain(most_read, newest)]
        # By story: its votes and its size. Stories may merge, split or go between two steps.
        found: dict[str, tuple[float, int]] = {}
        stories = content.library.stories
        for id in lively:
            yield
            if (analysis := content.library.analyses.get(id)) and (story := analysis.story) not in found:
                found[story] = sum(map(votes_for, stories[story])), len(stories[story])
        rows = []
        for story in nlargest(self.limit, found, key=found.__getitem__):
            yield
            if story in stories:
                ids = nlargest(ARTICLES_LISTED, stories[story], key=votes_for)
                rows.append(_story(story, *found[story], [catalogue.article(catalogue.numbers[id]) for id in ids]))
        return StoriesReport(rows)


def _story(story: str, votes: float, size: int, articles: list[Article]) -> StoryRow:
    labels = Counter(label for article in articles for label in article.labels)
    return StoryRow(
        id=story,
        resonance=size,
        votes=votes,
        sources=list(dict.fromkeys(article.source for article in articles if article.source)),
        tags=[label for label, _ in labels.most_common(TAGS_LISTED)],
        articles=[StoryArticle(id=each.id, title=each.title or None, source=each.source) for each in articles],
    )
