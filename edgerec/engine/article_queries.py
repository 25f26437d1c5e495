"""What the page reader and health ask about a publisher's articles. None of it changes anything."""

from itertools import chain, islice
from typing import Literal

from edgerec.catalogue import Article
from edgerec.domain.events import ArticleUpdate
from edgerec.engine.publisher import Publisher
from edgerec.kernels.articles import NEVER, Mask

# Nothing has described it; it has no date; its page has not been read, or is gone.
Doubt = Literal["unknown", "undated", "unread"]
NAMESAKES, TITLES_COMPARED = 3, 1000


def doubt_about(publisher: Publisher, name: str) -> Doubt | None:
    """What the catalogue lacks on an article, the worst first."""
    article = publisher.catalogue.find(name)
    known, columns = publisher.catalogue.descriptions[article], publisher.catalogue.columns
    if not known.described_at:
        return "unknown"
    if not columns.dated(article) and "seen_at" not in known.stated_flags:
        return "undated"
    return "unread" if not known.is_read or columns.is_gone[article] else None


def leading_addresses(publisher: Publisher, count: int) -> list[str]:
    catalogue = publisher.catalogue
    leaders = (article for article, _ in publisher.features.popularity.votes.top(Mask(), count, publisher.now))
    newest = islice(catalogue.recency.newest(-NEVER, NEVER), count)
    alive = (each for each in dict.fromkeys(chain(leaders, newest)) if not catalogue.columns.is_gone[each])
    return [catalogue.descriptions[each].url or catalogue.ids[each] for each in islice(alive, count)]


def blocked_ids(publisher: Publisher, count: int) -> list[str]:
    """The latest first."""
    blocks = (rule for rule in reversed(publisher.rules.by_id.values()) if rule.kind == "block")
    return list(
        islice((rule.article for rule in blocks if rule.article and rule.article in publisher.catalogue), count)
    )


def namesakes(publisher: Publisher, update: ArticleUpdate) -> list[Article]:
    """A few articles that a new page may be: those with its title or date, or if it has none, the blocked."""
    catalogue, date = publisher.catalogue, update.published_at
    blocked = [catalogue.numbers[id] for id in blocked_ids(publisher, TITLES_COMPARED)]
    newest = islice(catalogue.recency.newest(-NEVER, NEVER), TITLES_COMPARED)
    same_date = list(islice(catalogue.recency.newest(date - 1, date), TITLES_COMPARED)) if date else []
    known = catalogue.descriptions
    same_title = (
        each
        for each in chain(blocked, same_date, newest)
        if update.title in (known[each].title, known[each].page_title)
    )
    doubtful = [each for each in blocked if not date or catalogue.columns.publish_time(each) == date]
    # A date that many share tells nothing.
    found = dict.fromkeys(chain(same_title, doubtful, same_date if len(same_date) <= NAMESAKES else ()))
    return list(map(catalogue.article, islice(found, NAMESAKES)))
