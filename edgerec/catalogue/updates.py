"""What an `article` event states, and which of that outweighs what is known."""

from msgspec.structs import replace

from edgerec.catalogue.addresses import is_home_page
from edgerec.catalogue.article import Article
from edgerec.catalogue.names import MOST_ALIASES
from edgerec.domain.events import ArticleUpdate, Event

STATED = [
    name
    for name in ArticleUpdate.__struct_fields__
    if name not in (*Event.__struct_fields__, "article", "aliases", "seen_at", "is_provisional", "is_from_page")
]


def claims(update: ArticleUpdate) -> list[str]:
    """The names that it gives its article. A page that several articles share has no aliases, and gives none."""
    others = [] if update.is_from_page and not update.aliases else [*(update.aliases or ()), update.url]
    if len(others) >= MOST_ALIASES:
        # It could keep no more, and each may be another row to merge.
        others = [*others[: MOST_ALIASES // 2 - 1], *others[-MOST_ALIASES // 2 :]]
    return [update.article, *(name for name in others if name and not is_home_page(name))]


def gaps_filled_by(update: ArticleUpdate, known: Article) -> ArticleUpdate:
    """A page, or a late event, may only fill in what senders have left out.

    But a page has the last word on its address, and on a title that it has changed.
    """
    own = known.page_fields
    if update.is_from_page:
        own += ("url", "gone") if known.page_title in (None, update.title) else ("url", "gone", "title")
    return replace(update, **{name: None for name in STATED if name not in own and is_stated(known, name)})


def is_stated(article: Article, name: str) -> bool:
    value = getattr(article, name)
    if isinstance(value, bool):
        return name in article.stated_flags
    return value not in (None, ()) and not (name == "category" and article.category_is_guessed)
