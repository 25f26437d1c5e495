"""Checks that ask the site itself, so they work before the first view and while the server is down."""

import asyncio
from contextlib import suppress
from datetime import UTC

from yarl import URL

from edgerec.catalogue.addresses import host_and_path
from edgerec.cli.setup.findings import RELOAD, Finding, Level
from edgerec.cli.setup.server_checks import LET_THROUGH, SET_CLOCK, feed_finding
from edgerec.cli.setup.survey import origin_of
from edgerec.cli.setup.visitor import Document, articles_in, visiting
from edgerec.domain.clock import wall_time
from edgerec.domain.errors import BadInput
from edgerec.domain.settings import Config, FeedSettings
from edgerec.domain.times import MINUTE, SECOND, iso
from edgerec.formats.dates import parse_date
from edgerec.formats.pages import parse_page
from edgerec.reports.operations import FeedStatus
from edgerec.server.fetching import as_written, without_secrets
from edgerec.server.pages.site import Unreadable

MOST_SKEW = 5 * MINUTE
SAMPLED_PAGES = 3


async def check_site(config: Config, publisher: str, tells_feeds: bool) -> list[Finding]:
    """`tells_feeds` is for when no server tells of them."""
    settings = config.of(publisher)
    feeds = await asyncio.gather(*(_read_feed(feed) for feed in config.feeds if feed.publisher == publisher))
    findings = [feed_finding(status) for status, _ in feeds if tells_feeds]
    if not settings.origins:
        advice = "To use the tag, list the site in origins."
        return [*findings, Finding("origins", "warning", f"{publisher} has none, so only keys reach it.", advice)]
    if settings.read_pages:
        for own in await asyncio.gather(*(_check_origin(each, settings.origins) for each in settings.origins)):
            findings += own
        hosts = {host_and_path(origin)[0] for origin in settings.origins}
        links = [link for _, links in feeds for link in links if host_and_path(link)[0] in hosts][:SAMPLED_PAGES]
        findings += [await _check_articles(links, publisher, config)] if links else []
    return findings


async def _fetch(address: str, is_feed: bool = False) -> Document:
    async with visiting(URL(address)) as visitor:
        return await visitor.get(address, is_feed)


async def _read_feed(feed: FeedSettings) -> tuple[FeedStatus, list[str]]:
    """With its articles' addresses."""
    links, problem = [], None
    try:
        document = await _fetch(feed.url, is_feed=True)
        links = [article.url or "" for article in articles_in(document)]
        if document.url != as_written(feed.url):
            problem = f"it redirects to {without_secrets(str(document.url))}"
    except Unreadable as error:
        problem = str(error)
    return FeedStatus(feed.publisher, without_secrets(feed.url), problem, 0, len(links), iso(wall_time())), links


async def _check_origin(origin: str, listed: tuple[str, ...]) -> list[Finding]:
    try:
        home = await _fetch(origin)
    except Unreadable as error:
        return [Finding("pages", "problem", f"{origin}: {error}", LET_THROUGH)]
    if (final := origin_of(home.url)) not in listed:
        text = f"{origin} redirects to {final}, whose pages would be refused."
        return [Finding("origins", "problem", text, f'Add "{final}" to origins, and {RELOAD}.')]
    if home.status != 200:
        # An origin may have articles and no home page.
        level: Level = "warning" if home.status == 404 else "problem"
        return [Finding("pages", level, f"{origin} gives status {home.status}.", LET_THROUGH)]
    return [Finding("pages", "ok", f"{origin} lets edgerec in"), *_check_clock(home)]


def _check_clock(home: Document) -> list[Finding]:
    """A cache may keep the date at which it got the page, and then gives its age."""
    with suppress(BadInput, KeyError, ValueError, OverflowError):
        ahead = wall_time() - parse_date(home.headers["Date"], zone_names=True)
        if -MOST_SKEW <= ahead <= MOST_SKEW + int(home.headers.get("Age", 0)) * SECOND:
            return [Finding("clock", "ok", "agrees with the site's")]
        text = f"This machine is {abs(ahead) // MINUTE:,} minutes {'ahead of' if ahead > 0 else 'behind'} the site."
        return [Finding("clock", "problem", text, f"{SET_CLOCK}, on whichever is wrong.")]
    return []


async def _check_articles(links: list[str], publisher: str, config: Config) -> Finding:
    """One of the feed's articles that reads well is enough."""
    for link in links:
        try:
            page = await _fetch(link)
            if page.status != 200:
                raise Unreadable(f"status {page.status}")
        except (Unreadable, ValueError) as error:
            finding = Finding("pages", "problem", f"{link.partition('?')[0]}: {error}", LET_THROUGH)
            continue
        shown = without_secrets(link)
        if parse_page(page.html(), str(page.url), publisher, UTC, config.limits):
            return Finding("pages", "ok", f"{shown} reads as an article")
        advice = "Give articles JSON-LD or Open Graph tags. Until then only those in a feed are known."
        finding = Finding("pages", "warning", f"{shown} does not say that it is an article.", advice)
    return finding
