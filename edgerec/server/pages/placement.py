"""Decides which article a page is, and at which address. A merge cannot be undone, so in doubt it is a new one."""

import asyncio
from contextlib import suppress
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from edgerec.catalogue import Article
from edgerec.catalogue.addresses import without_tracking
from edgerec.catalogue.names import is_same_name
from edgerec.domain.clock import wall_time
from edgerec.domain.events import ArticleUpdate
from edgerec.domain.times import MINUTE
from edgerec.engine import Engine
from edgerec.formats.pages import Page, parse_page
from edgerec.server.pages.site import Fetched, Site, Unreadable

# Pages that were published further apart than this are different articles.
SAME_MOMENT = MINUTE // 2


def is_same_story(known: Article, update: ArticleUpdate) -> bool:
    """By title or by date. Many articles share a date that is only a day, or a round hour."""
    is_exact = update.published_at is not None and update.published_at % (15 * MINUTE) != 0
    return update.title in (known.title, known.page_title) or (is_exact and update.published_at == known.published_at)


def _headline(page: Page) -> tuple[str | None, int | None]:
    return page.update.title, page.update.published_at


def _has_anchor(url: str | None) -> bool:
    """Such as a live blog's post has. A marker after the # has an equals sign."""
    return bool(url and (fragment := url.partition("#")[2]) and "=" not in fragment)


class Placer:
    def __init__(self, engine: Engine, publisher: str, site: Site) -> None:
        self._engine, self._publisher, self._site = engine, publisher, site
        self._zone = ZoneInfo(engine.config.of(publisher).timezone)

    async def parse(self, fetched: Fetched) -> Page | None:
        address, limits = without_tracking(fetched.address), self._engine.config.limits
        if not fetched.html or len(address) > limits.id_length:
            return None
        return await asyncio.to_thread(parse_page, fetched.html, address, self._publisher, self._zone, limits)

    async def read(self, address: str) -> Page | None:
        """For a second opinion, which may be missing."""
        with suppress(Unreadable):
            return await self.parse(await self._site.fetch(address))
        return None

    def belongs_to_another(self, address: str, known: Article) -> bool:
        """Whether the address is that of an article which is plainly not the known one."""
        other = self._holder(address, known)
        if other is None or other.title == known.title:
            return False
        dates = (other.published_at, known.published_at)
        return (other.is_sent and known.is_sent) or (
            None not in dates and abs(other.publish_time - known.publish_time) > SAME_MOMENT
        )

    async def place(self, page: Page, asked: str, known: Article | None) -> ArticleUpdate:
        """The page's description, under its article's id and proper address, and with its other names."""
        url: str | None
        url = proper = await self._canonical_address(page)
        names = [without_tracking(asked), page.address, proper]
        if not (known and known.described_at):
            earlier = None if self._holder(proper, None) else await self._earlier_self(page, proper)
            known, url = earlier or (None, proper)
        elif self._holder(asked, known) or _has_anchor(known.url):
            # Senders have put several articles on this page, and each keeps to itself.
            names, url = [], known.url
        elif is_same_name(page.address, asked) and self.belongs_to_another(proper, known):
            names, url = names[:2], page.address
        # A page that is online is under no embargo, whatever its clock says.
        published = page.update.published_at if (page.update.published_at or 0) <= wall_time() else None
        article, aliases = known.id if known else proper, tuple(dict.fromkeys(names))
        return replace(page.update, article=article, url=url, aliases=aliases, published_at=published)

    def _holder(self, address: str, known: Article | None) -> Article | None:
        """Another described article that has this address."""
        other = self._engine.article(self._publisher, address)
        return other if other and other.described_at and not (known and known.id == other.id) else None

    async def _canonical_address(self, page: Page) -> str:
        """A template may give many pages one canonical link, so it is believed only if the same story is there."""
        stated = self._site.address_of(page.canonical)
        if stated is None or is_same_name(stated, page.address):
            return stated or page.address
        other = await self.read(stated)
        return other.address if other and _headline(other) == _headline(page) else page.address

    async def _earlier_self(self, page: Page, url: str) -> tuple[Article, str] | None:
        """A known article that a new address turns out to be, and where it is now.

        It has moved here, or its page is gone, or its page is the same, as when a visitor makes up a parameter.
        """
        for known in self._engine.namesakes(self._publisher, page.update):
            if address := self._site.address_of(known.url):
                with suppress(Unreadable):
                    there = await self._site.fetch(address)
                    if there.status == 200 and any(is_same_name(there.address, each) for each in (url, page.address)):
                        if there.is_permanent or is_same_story(known, page.update):
                            return known, url
                    elif there.status in (404, 410):
                        if is_same_story(known, page.update) and (page.update.published_at or not known.gone):
                            return known, url
                    elif (other := await self.parse(there)) and other.content == page.content:
                        return known, known.url or url
        return None
