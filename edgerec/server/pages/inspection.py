"""Judges what the site's answer for one address means: an article, a move, a deletion, or nothing sure.

A site that is broken, or that turns us away, can answer as one does that has deleted or moved a page. So either
is believed only while another of its articles still reads well.
"""

import asyncio
import random
from collections import OrderedDict, deque
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from edgerec.catalogue import Article
from edgerec.catalogue.addresses import without_tracking
from edgerec.catalogue.names import is_same_name
from edgerec.domain.clock import wall_time
from edgerec.domain.events import ArticleUpdate
from edgerec.engine import Engine
from edgerec.formats.pages import Page, parse_page
from edgerec.server.pages.site import Fetched, Site, Unreadable

NOT_AN_ARTICLE = "the page does not say that it is an article, in JSON-LD or og:type"
MOST_FINGERPRINTS = 20_000
CONTROLS_KEPT, CONTROLS_TRIED = 20, 3


@dataclass
class Finding:
    update: ArticleUpdate | None = None
    problem: str | None = None
    conditions: dict[str, str] = field(default_factory=dict)


class Inspector:
    def __init__(self, engine: Engine, publisher: str, site: Site) -> None:
        self._engine, self._publisher, self._site = engine, publisher, site
        self._zone = ZoneInfo(engine.config.of(publisher).timezone)
        # The addresses that last read well.
        self._controls: deque[str] = deque(maxlen=CONTROLS_KEPT)
        self._address_by_content: OrderedDict[int, str] = OrderedDict()

    async def inspect(self, address: str, known: Article | None, last: Finding) -> Finding:
        """Raises Unreadable. `last` is what the time before found."""
        was_read = known is not None and "url" in known.page_fields
        fetched = await self._site.fetch(address, last.conditions if was_read else None)
        if fetched.status == 304:
            return Finding(conditions=last.conditions)
        if page := await self._parse(fetched):
            update = await self._placed(page, address, fetched, known)
            self._controls.append(update.url or address)
            return Finding(update, conditions=fetched.conditions if is_same_name(update.url, address) else {})
        finding = Finding(problem=NOT_AN_ARTICLE if fetched.status == 200 else f"status {fetched.status}")
        if not fetched.is_permanent or not known or known.gone:
            return finding
        # A page that never said it is an article may still be one, and one that stops may be a passing error page.
        has_left = fetched.has_moved and not is_same_name(fetched.address, address)
        is_gone = fetched.status != 200 or (was_read and (has_left or last.problem == NOT_AN_ARTICLE))
        if is_gone and (fetched.status == 410 or await self._is_site_well(address, needs_article=was_read)):
            finding.update = ArticleUpdate(publisher=self._publisher, article=known.id, is_from_page=True, gone=True)
        return finding

    async def _parse(self, fetched: Fetched) -> Page | None:
        if not fetched.html:
            return None
        address, limits = without_tracking(fetched.address), self._engine.config.limits
        if len(address) > limits.id_length:
            return None
        return await asyncio.to_thread(parse_page, fetched.html, address, self._publisher, self._zone, limits)

    async def _placed(self, page: Page, asked: str, fetched: Fetched, known: Article | None) -> ArticleUpdate:
        """The page's description, under its proper address and with its other names."""
        update, here = page.update, page.update.article
        if not is_same_name(here, asked):
            await self._check_move(update, asked, fetched, known)
        names, url = [without_tracking(asked), here], here
        # Pages that differ only in their address are one, so that no visitor can make up more.
        twin = self._address_by_content.get(_content(update))
        bare = None if page.canonical or (known and known.page_fields) else here.partition("?")[0]
        for candidate in filter(None, map(self._site.address_of, (page.canonical, twin, bare))):
            is_declared = is_same_name(candidate, page.canonical)
            if is_same_name(candidate, url):
                url = candidate if is_declared else url
                continue
            there = await self._site.fetch(candidate)
            other = await self._parse(there)
            fingerprint = _headline if is_declared else _content
            if other and fingerprint(other.update) == fingerprint(update):
                url = other.update.article
            elif there.status not in (404, 410) or not is_same_name(candidate, twin):
                continue
            names += (candidate, url)
        self._address_by_content[_content(update)] = url
        if len(self._address_by_content) > MOST_FINGERPRINTS:
            self._address_by_content.popitem(last=False)
        # A page that is online is under no embargo, whatever its clock says.
        published = update.published_at if (update.published_at or 0) <= wall_time() else None
        article, aliases = known.id if known else url, tuple(dict.fromkeys([*names, url]))
        return replace(update, article=article, url=url, aliases=aliases, published_at=published)

    async def _check_move(self, update: ArticleUpdate, asked: str, fetched: Fetched, known: Article | None) -> None:
        """A log-in or maintenance page may call itself an article too."""
        if not (known and known.title):
            is_believed = fetched.is_permanent or bool(update.published_at)
        elif update.title == known.title or (update.published_at and update.published_at == known.published_at):
            is_believed = True
        else:
            is_believed = fetched.is_permanent and await self._is_site_well(asked, update.article, needs_article=True)
        if not is_believed:
            raise Unreadable("it redirects to another page")

    async def _is_site_well(self, *suspects: str, needs_article: bool) -> bool:
        """Whether some other article is still at its own address, or with none to try, the home page."""
        offered = map(self._site.address_of, self._engine.leading_addresses(self._publisher, CONTROLS_KEPT))
        controls = dict.fromkeys(filter(None, (*self._controls, *offered)))
        others = [each for each in controls if not any(is_same_name(each, suspect) for suspect in suspects)]
        # By chance, as several may have been deleted together.
        for control in random.sample(others, min(len(others), CONTROLS_TRIED)) or [self._site.home]:
            fetched = await self._site.fetch(control)
            is_there = fetched.status == 200 and is_same_name(fetched.address, control)
            if is_there and (not (others and needs_article) or await self._parse(fetched)):
                return True
        return False


def _headline(update: ArticleUpdate) -> int:
    return hash((update.title, update.published_at))


def _content(update: ArticleUpdate) -> int:
    return hash((update.title, update.published_at, update.summary, update.image, (update.text or "")[:300]))
