"""The request context: where a reader stands when choosing what to open next. Lookups and learning share it."""

from edgerec.kernels.readers import ReaderColumns

# What a co-visitation table can be keyed by. `read_0` is the open page, or else the last article read.
KEYS = ("page", "page_and_referrer", "region", "device", "referrer", "route", "category", "read_0")
_PAGE, _PAGE_AND_REFERRER, _REGION, _DEVICE, _REFERRER, _ROUTE, _CATEGORY, _READ = range(len(KEYS))
RECENT_READS = 12
_RECENT_READS = RECENT_READS


def key_kind(name: str) -> int:
    """The number that `Context.key` takes, for one of KEYS or for `read_N`, the Nth article back."""
    return _READ + int(name.removeprefix("read_")) if name.startswith("read_") else KEYS.index(name)


def joined(first: int, second: int) -> int:
    """One key for an ordered pair."""
    return first >> 1 ^ second


class Context:
    def __init__(self, readers: ReaderColumns, reader: int, time: int, device: int, region: int) -> None:
        """A reader with no page open. Call one of the `on_` methods next."""
        self.readers, self.reader, self.time, self.device, self.region = readers, reader, time, device, region
        # A page that the catalogue lacks has a key and no number.
        self.page = 0
        self.page_key = self.category = 0
        # How they came to the open page, and to the one before it.
        self.referrer = self.earlier_referrer = 0
        # The open page, then what they read before it, the latest first.
        self.recent: list[int] = []
        self.history_length = self.readers.view_count(self.reader)
        # Pages opened in this visit, and when the visit before it ended, or 0.
        self.depth = 0
        self.last_visit = 0
        # They had viewed the chosen article before.
        self.is_revisit = False
        # See `Request.is_public`.
        self.is_public = False
        # See `ReaderEvent.is_repeat`.
        self.is_repeat = False

    def on_page(self, page: int, page_key: int, category: int, referrer: int) -> None:
        """Opens a page, or none. The result is the same whether or not its view has been reported yet.

        `page_key` and `category` count where the article table has none.
        """
        readers, reader = self.readers, self.reader
        self.page, self.page_key = page, readers.articles.keys[page] or page_key
        self.category = readers.articles.categories[page] or category
        if self.page_key:
            self.recent.append(page)
        for steps_back in range(min(self.history_length, _RECENT_READS)):
            article = readers.viewed(reader, steps_back)
            if article != page and len(self.recent) < _RECENT_READS:
                self.recent.append(article)

        self.referrer, self.earlier_referrer = referrer, readers.referrers[reader]
        self.depth, self.last_visit = self.page_key != 0, readers.page_times[reader]
        if readers.is_in_visit(reader, self.time):
            self.last_visit = readers.last_visits[reader]
            if page == readers.pages[reader]:
                self.depth, self.earlier_referrer = readers.depths[reader], readers.earlier_referrers[reader]
                self.referrer = referrer or readers.referrers[reader]
            else:
                self.depth += readers.depths[reader]

    def on_way_to(self, article: int, previous: int, previous_key: int) -> None:
        """Opens the page from which they chose an article: `previous` if stated, or else the last of their visit."""
        readers, reader = self.readers, self.reader
        self.is_revisit = readers.has_viewed(reader, article)
        is_going_on = self.time >= readers.page_times[reader] and readers.is_in_visit(reader, self.time)
        if is_going_on and not (previous or previous_key):
            previous = readers.pages[reader]
        self.on_page(0 if previous == article else previous, previous_key, 0, 0)

    def key(self, kind: int) -> int:
        """One of KEYS in this context, or 0 if it is not known."""
        if kind == _PAGE or (kind == _READ and self.page_key):
            return self.page_key
        if kind >= _READ:
            return self.readers.articles.keys[self.read(kind - _READ)]
        if kind == _PAGE_AND_REFERRER:
            # One page can have quite other links on it, depending on how it was reached.
            return joined(self.referrer, self.page_key) if self.page_key and self.referrer else 0
        if kind == _ROUTE:
            # Some readers go back to the front page for each article, and others follow links.
            return joined(self.earlier_referrer, self.referrer) if self.referrer else 0
        if kind == _REGION:
            return self.region
        if kind == _DEVICE:
            return self.device
        return self.referrer if kind == _REFERRER else self.category

    def read(self, steps_back: int) -> int:
        return self.recent[steps_back] if steps_back < len(self.recent) else 0
