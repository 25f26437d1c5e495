"""Judges what the site's answer for one address means: an article, a move, a deletion, or nothing sure.

A site that is broken, or that turns us away, can answer as one does that has deleted or moved a page. So either
is believed only while another of its articles still reads well.
"""

import asyncio
import random
import secrets
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from time import monotonic

from edgerec.catalogue import Article
from edgerec.catalogue.names import is_same_name
from edgerec.domain.events import ArticleUpdate
from edgerec.engine import Engine
from edgerec.formats.pages import Page
from edgerec.server.pages.placement import Placer, is_same_story
from edgerec.server.pages.site import Fetched, Site, Unreadable

NOT_AN_ARTICLE = "the page does not say that it is an article, in JSON-LD or og:type"
CONTROLS_KEPT, CONTROLS_TRIED = 20, 3
PROBE_SECONDS = 60


@dataclass
class Finding:
    problem: str | None = None
    conditions: dict[str, str] = field(default_factory=dict)


class Inspector:
    def __init__(
        self, engine: Engine, publisher: str, site: Site, record: Callable[[ArticleUpdate], Awaitable[None]]
    ) -> None:
        self._engine, self._publisher, self._site, self._record = engine, publisher, site, record
        self._placer = Placer(engine, publisher, site)
        # One page is placed and recorded at a time, so that each meets those before it in the catalogue.
        self._placing = asyncio.Lock()
        # The addresses that last read well.
        self._controls: deque[str] = deque(maxlen=CONTROLS_KEPT)
        self._error_title: str | None = None
        self._probed_at = -float("inf")

    async def inspect(self, address: str, known: Article | None, last: Finding) -> Finding:
        """Records what it learns. Raises Unreadable. `last` is what the time before found."""
        fetched = await self._site.fetch(address, last.conditions if known and known.is_read else None)
        if fetched.status == 304:
            return Finding(conditions=last.conditions)
        page = await self._placer.parse(fetched)
        if page and not await self._is_error_page(page, known):
            if is_same_name(page.address, address) or await self._is_a_move(page, address, fetched, known):
                async with self._placing:
                    known = self._engine.article(self._publisher, known.id if known else address)
                    await self._record(update := await self._placer.place(page, address, known))
                self._controls.append(update.url or address)
                return Finding(conditions=fetched.conditions if is_same_name(update.url, address) else {})
            problem = "it redirects to another article"
        else:
            problem = NOT_AN_ARTICLE if fetched.status == 200 else f"status {fetched.status}"
        if known and not known.gone and await self._is_gone(address, fetched, known, problem == last.problem):
            async with self._placing:
                # It may have been found at a new address meanwhile.
                if self._engine.description(self._publisher, known.id).url == known.url:
                    await self._record(
                        ArticleUpdate(publisher=self._publisher, article=known.id, is_from_page=True, gone=True)
                    )
        return Finding(problem)

    async def _is_gone(self, address: str, fetched: Fetched, known: Article, is_repeat: bool) -> bool:
        if not fetched.is_permanent:
            return False
        if fetched.status != 200:
            return fetched.status == 410 or await self._is_site_well(address, needs_article=known.is_read)
        # A sender's article may just lack the tags, and one that loses them may be a passing error page.
        has_left = not is_same_name(fetched.address, address)
        is_suspect = has_left or (known.is_read and is_repeat) or not known.described_at
        return is_suspect and await self._is_site_well(address, fetched.address, needs_article=True)

    async def _is_error_page(self, page: Page, known: Article | None) -> bool:
        """Some templates call every page an article, "not found" and "back soon" too."""
        update, is_retitled = page.update, bool(known and known.page_title not in (None, page.update.title))
        if known and is_retitled and "published_at" in known.page_fields and not update.published_at:
            return True
        if update.published_at and not (known and is_retitled and update.published_at != known.published_at):
            return False
        if is_retitled or monotonic() - self._probed_at > PROBE_SECONDS:
            # What the site says for an address that it cannot have.
            self._probed_at = monotonic()
            probed = await self._placer.read(f"{self._site.home}edgerec-{secrets.token_hex(6)}")
            self._error_title = probed and probed.update.title
        return update.title == self._error_title

    async def _is_a_move(self, page: Page, asked: str, fetched: Fetched, known: Article | None) -> bool:
        """False if a deleted article leads to another. A log-in page may call itself an article too."""
        if not (known and known.title):
            if fetched.is_permanent or page.update.published_at:
                return True
        elif is_same_story(known, page.update):
            return True
        elif fetched.is_permanent and self._placer.belongs_to_another(page.address, known):
            return False
        elif fetched.is_permanent and await self._is_site_well(asked, page.address, needs_article=True):
            return True
        raise Unreadable("it redirects to another page")

    async def _is_site_well(self, *suspects: str, needs_article: bool) -> bool:
        """Whether some other article is still at its own address, or with none to try, the home page."""
        leading = map(self._site.address_of, self._engine.leading_addresses(self._publisher, CONTROLS_KEPT))
        controls = dict.fromkeys(filter(None, (*self._controls, *leading)))
        others = [each for each in controls if not any(is_same_name(each, suspect) for suspect in suspects)]
        known = self._engine.article(self._publisher, suspects[0])
        if not others and not (known and known.described_at) and needs_article:
            return False
        # By chance, as several may have been deleted together.
        for control in random.sample(others, min(len(others), CONTROLS_TRIED)) or [self._site.home]:
            fetched = await self._site.fetch(control)
            if fetched.status == 200 and is_same_name(fetched.address, control):
                if not (others and needs_article):
                    return True
                page = await self._placer.parse(fetched)
                if page and not await self._is_error_page(page, self._engine.article(self._publisher, control)):
                    return True
        return False
