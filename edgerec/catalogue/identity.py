"""Decides which rows an `article` event is about, and which of them lives on.

Its id and its `aliases` are the sender's word that they name one article. Its `url` is not: entries may share a
link, and an address may be used again. So a match by `url` alone also needs the same title.
"""

from edgerec.catalogue.addresses import is_address, without_tracking
from edgerec.catalogue.names import is_same_name
from edgerec.catalogue.table import Catalogue
from edgerec.catalogue.updates import claims
from edgerec.domain.events import ArticleUpdate


def matches(catalogue: Catalogue, update: ArticleUpdate) -> list[int]:
    """The rows that are this article, the one that its id names first."""
    title = update.title or catalogue.descriptions[catalogue.find(update.article)].title
    found: list[int] = []
    for name in claims(update):
        article = catalogue.find(name)
        if article and article not in found and _is_same(catalogue, article, name, update, title):
            found.append(article)
    return found


def surviving_id(catalogue: Catalogue, update: ArticleUpdate, found: list[int]) -> str:
    """An article keeps the first id that a sender gave it, but an address yields to an id that is none."""
    sent = [catalogue.ids[each] for each in found if catalogue.descriptions[each].is_sent]
    if update.is_from_page:
        # An address from traffic stays the id only if it is the page's own, as it may have any parameters.
        sent += [
            catalogue.ids[each]
            for each in found
            if catalogue.descriptions[each].described_at or is_same_name(catalogue.ids[each], update.url)
        ]
    return min([*sent, update.article], key=is_address)


def _is_same(catalogue: Catalogue, article: int, name: str, update: ArticleUpdate, title: str | None) -> bool:
    known, article_id = catalogue.descriptions[article], catalogue.ids[article]
    if name == update.article == article_id:
        return True
    titles_agree = not (title and known.title) or title.casefold().split() == known.title.casefold().split()
    if name == update.article:
        # The posts of a live blog differ only in their fragments, and what looks like a marker may be an id.
        return titles_agree or without_tracking(name) == name or name in catalogue.names.aliases.get(article, ())
    if name in (update.aliases or ()):
        is_used_again = is_same_name(name, update.url) and known.url and not is_same_name(name, known.url)
        return titles_agree or not is_used_again
    if (is_same_name(name, article_id) and "#" not in article_id) or not known.is_sent:
        return titles_agree or not known.url or is_same_name(name, known.url)
    # An article that a sender has withdrawn may be followed by another at its address.
    return bool(title and known.title and titles_agree and catalogue.columns.is_recommendable[article])
