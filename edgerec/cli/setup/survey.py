"""Finds a site's origins, language and feeds from its address."""

import asyncio
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import msgspec
from yarl import URL

from edgerec.catalogue.addresses import host_and_path, url_key
from edgerec.cli.setup.visitor import Document, Visitor, articles_in, visiting
from edgerec.domain.errors import quoted
from edgerec.domain.events import ArticleUpdate
from edgerec.domain.languages import language_code
from edgerec.domain.settings import FeedSettings
from edgerec.formats.feeds.sitemap import listed_sitemaps
from edgerec.formats.home_page import parse_home_page, sitemaps_in_robots
from edgerec.server.pages.site import Unreadable

MOST_LINKS, MOST_SITEMAPS, MOST_FEEDS = 8, 3, 5
USUAL_PATHS = ("/feed", "/rss", "/rss.xml", "/feed.xml", "/index.xml")
_is_comment = re.compile(r"#comment|[?&]showComment=", re.I).search
_is_news = re.compile(r"//[^/]+/.*news(?!letter)", re.I).search


@dataclass(frozen=True)
class FoundFeed:
    url: str
    articles: list[ArticleUpdate]


@dataclass
class Survey:
    origins: list[str]
    language: str | None = None
    feeds: list[FoundFeed] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def origin_of(url: URL) -> str:
    """As a browser sends it."""
    host = (url.raw_host or "").lower()
    return f"{url.scheme}://{f'[{host}]' if ':' in host else host}{'' if url.is_default_port() else f':{url.port}'}"


async def survey_site(address: URL) -> Survey:
    """Raises Unreadable if the site gives no answer at all."""
    async with visiting(address) as visitor:
        home = await visitor.get(address)
        return await _Surveyor(visitor, home).survey()


class _Surveyor:
    def __init__(self, visitor: Visitor, home: Document) -> None:
        self._visitor, self._home = visitor, home
        self._origin = origin_of(home.url)
        self._survey = Survey([self._origin])

    async def survey(self) -> Survey:
        survey, home = self._survey, self._home
        page = parse_home_page(home.html() if home.status == 200 else "", str(home.url))
        if home.status != 200:
            survey.warnings.append(
                f"The home page gives status {home.status}. If a bot filter does that, let the agent edgerec through."
            )
        with suppress(ValueError):
            # A site may answer both with and without www.
            if (canonical := origin_of(URL(page.canonical or ""))) != self._origin and self._is_own(canonical):
                survey.origins.append(canonical)
        # The address that was given may be a feed's.
        is_feed = re.search(r"(?<!xhtml\+)xml|json", home.headers.get("Content-Type", ""))
        links = [str(home.url)] if is_feed else page.feeds[:MOST_LINKS]
        feeds, sitemaps = await asyncio.gather(self._read_all(links, warns=True), self._news_sitemaps())
        if not (feeds or sitemaps):
            feeds = await self._read_all(self._origin + path for path in USUAL_PATHS)
        survey.feeds = [*_distinct(feeds)[:MOST_FEEDS], *_distinct(sitemaps)]
        articles = [article for feed in survey.feeds for article in feed.articles]
        stated = Counter(filter(None, (language_code(article.language) for article in articles))).most_common(1)
        of_feeds = stated[0][0] if stated else None
        survey.language = page.language or language_code(home.headers.get("Content-Language")) or of_feeds
        survey.warnings += [
            f"{feed.url} links only to other sites, and the box would too. Take it out unless you want that."
            for feed in survey.feeds
            if feed.articles and not any(self._is_own(article.url or "") for article in feed.articles)
        ]
        return survey

    def _is_own(self, address: str) -> bool:
        return host_and_path(address)[0] == host_and_path(self._origin)[0]

    async def _read_all(self, addresses: Iterable[str], warns: bool = False) -> list[FoundFeed]:
        return list(filter(None, await asyncio.gather(*(self._read(each, warns) for each in addresses))))

    async def _read(self, address: str, warns: bool) -> FoundFeed | None:
        try:
            feed = _as_feed(await self._visitor.get(address, is_feed=True))
        except Unreadable as error:
            if warns:
                self._survey.warnings.append(f"The feed {quoted(address, 200)} is left out: {error}")
            return None
        comments = sum(bool(_is_comment(f"{each.url} {each.article}")) for each in feed.articles)
        return None if 2 * comments > len(feed.articles) else feed

    async def _news_sitemaps(self) -> list[FoundFeed]:
        """Only a news sitemap has titles. The others hold the whole archive, which is too much to poll."""
        with suppress(Unreadable):
            robots = await self._visitor.get(f"{self._origin}/robots.txt")
            named = sitemaps_in_robots(robots.data, str(robots.url)) if robots.status == 200 else []
            likely = sorted(named, key=lambda each: not _is_news(each))[:MOST_SITEMAPS]
            found = [feed for feeds in await asyncio.gather(*map(self._sitemaps_at, likely)) for feed in feeds]
            return [feed for feed in found if any(each.title for each in feed.articles)][:MOST_SITEMAPS]
        return []

    async def _sitemaps_at(self, address: str) -> list[FoundFeed]:
        with suppress(Unreadable):
            document = await self._visitor.get(address, is_feed=True)
            if listed := listed_sitemaps(document.data):
                likely = [each for each in listed if _is_news(each) or _is_news(address)]
                return await self._read_all(likely[:MOST_SITEMAPS])
            # Parsing an archive's 50,000 entries would take many seconds.
            return [_as_feed(document)] if b"sitemap-news" in document.data else []
        return []


def _as_feed(document: Document) -> FoundFeed:
    """Its address is where the redirects ended, as the server follows none."""
    try:
        settings = msgspec.convert({"publisher": "site", "url": str(document.url)}, FeedSettings)
    except msgspec.ValidationError:
        raise Unreadable("its address cannot be written in the config") from None
    return FoundFeed(settings.url, articles_in(document))


def _distinct(feeds: list[FoundFeed]) -> list[FoundFeed]:
    """Those that add an article: sites offer the same ones as RSS and as Atom. A new site's one feed may be empty."""
    kept, seen = [], set[str]()
    for feed in feeds:
        own = {url_key(article.url or article.article) for article in feed.articles}
        if not own <= seen:
            kept.append(feed)
        seen |= own
    return kept or feeds[:1]
