"""Splits a referrer into the article that a view came from and the referring host."""

import re

from edgerec.formats.capture.traffic.pages import Page, page_at
from edgerec.readers import bare_host

_MOST_PATHS = 2**16
_is_network_address = re.compile(r"[0-9.:]+$|\[").match


class Referrers:
    """Most logs do not name their site. A host is taken for it once it refers from an article that the log serves."""

    def __init__(self) -> None:
        self._served: set[str] = set()
        self._own_sites: set[str] = set()

    def learn(self, page: Page, referrer: str) -> None:
        if page.host:
            return
        if len(self._served) >= _MOST_PATHS:
            self._served.clear()
        self._served.add(page.path)
        if referrer and (source := page_at(referrer)).path in self._served and len(self._own_sites) < _MOST_PATHS:
            self._own_sites.add(bare_host(source.host))

    def split(self, page: Page, referrer: str) -> tuple[str | None, str | None]:
        """The previous article is spelled as the page is: in full, or as a path."""
        source = page_at(referrer)
        site = bare_host(source.host)
        is_own = site == bare_host(page.host) if page.host else site in self._own_sites
        is_path = not source.host and source.path.startswith("/")
        is_previous = (is_path or (is_own and site)) and not source.left_out_as and source.path != page.path
        previous = (source.address if page.host else source.path) if is_previous else None
        return previous, source.host if source.host and not _is_network_address(source.host) else None
