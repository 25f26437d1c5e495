"""A made-up site whose traffic ends now, and a server that holds it."""

import sys
from bisect import bisect
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

import msgspec
from support.bulk import PUBLISHER, TOKEN, Server
from support.servers import BROWSER

from edgerec.domain.clock import wall_time
from edgerec.domain.events import ArticleUpdate, Click, Engage, Shown, View
from edgerec.domain.times import DAY, MINUTE, SECOND
from edgerec.offline.simulation.headlines import TOPICS, headline

ORIGIN = "http://127.0.0.1:9"
CONFIG = f"""
[experiments.freshness]
publisher = "{PUBLISHER}"
arms.short = {{ fresh_for = "24h" }}
arms.long = {{ fresh_for = "72h" }}

[publishers.{PUBLISHER}]
origins = ["{ORIGIN}"]
read_pages = false
"""
# The command sets this variable itself, but the probe imports NumPy before that.
PROBED = ["env", "OPENBLAS_NUM_THREADS=1", sys.executable, Path(__file__).with_name("probe.py")]
HEADERS = {"Authorization": f"Bearer {TOKEN}"}
BROWSER_HEADERS = {"Origin": ORIGIN, "User-Agent": BROWSER}
WIDGETS = ("read-next", "sidebar", "front", "footer")
REFERRERS = ("www.google.com", "www.facebook.com", None, None, *(f"blog{number}.example" for number in range(4)))
SYLLABLES = [first + second for first in "bdfgklmnprstv" for second in ("a", "e", "i", "o", "u", "an", "er", "ol")]
JOINERS = ("the", "of the", "and", "in", "with a", "that", "for", "was", "has been")


class Size(NamedTuple):
    days: int
    articles: int
    visits: int
    rules: int
    # In a file of each capture format.
    hits: int


SIZES = {"small": Size(2, 100, 1500, 5, 1000), "large": Size(8, 6000, 60_000, 300, 30_000)}


class Site:
    def __init__(self, folder, size):
        self.folder, self.size, self.rng = folder, size, Random(size.articles)
        self._words = ["".join(self.rng.choices(SYLLABLES, k=3)) for _ in range(20_000)]
        self._frequencies = list(accumulate(1 / rank for rank in range(10, len(self._words) + 10)))
        end = wall_time() - 5 * MINUTE
        start, span = end - size.days * DAY, size.days * DAY
        self.articles = [self.article(1000 + n, start + span * n // size.articles) for n in range(size.articles)]
        self._times = [article.time for article in self.articles]
        traffic = [event for _ in range(size.visits) for event in self._visit(self.rng.randrange(start, end))]
        self.events = sorted(self.articles + traffic, key=lambda event: event.time)
        self.views = [event for event in self.events if isinstance(event, View)]

    def __str__(self):
        counts = f"{len(self.articles):,} articles, {len(self.views):,} views and {len(self.events):,} events in all"
        return f"{counts} over {self.size.days} days, and {self.size.rules} rules"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if "server" in vars(self):
            self.server.__exit__()

    @cached_property
    def server(self):
        self.server = server = self.start(PROBED)
        server.send(self.events)
        for number, article in enumerate(self.rng.sample(self.articles, self.size.rules)):
            rule = {"kind": ("block", "boost", "bury")[number % 3], "article": article.article}
            server.call(f"/v1/rules?publisher={PUBLISHER}", rule)
        for view, widget in zip(self.views[::-1], WIDGETS, strict=False):
            server.call(f"/v1/recommend?publisher={PUBLISHER}&article={view.article}&widget={widget}")
        return server

    def start(self, program, name="server"):
        return Server(self.folder / name, CONFIG, "wall", program)

    def ask(self, method, path, body=None, headers=HEADERS):
        """Gives the reply's bytes."""
        data = body if body is None or isinstance(body, str) else msgspec.json.encode(body)
        self.server.connection.request(method, path, data, headers)
        response = self.server.connection.getresponse()
        reply = response.read()
        assert response.status < 400, (path, reply)
        return reply

    def readings(self, watch=False):
        """See probe.py."""
        return self.server.call("/v1/probe" + "?watch=true" * watch)

    def recent_views(self, count):
        return self.rng.choices(self.views[-len(self.views) // 20 :], k=count)

    def article(self, number, time):
        rng, topic = self.rng, self.rng.choice(list(TOPICS))
        return ArticleUpdate(
            publisher=PUBLISHER,
            time=time,
            published_at=time,
            article=str(number),
            url=f"{ORIGIN}/{topic}/story-{number}",
            title=f"{headline(topic, rng)} {self._prose(2)}",
            summary=self._prose(14),
            text=". ".join(self._prose(10).capitalize() for _ in range(20)) if number % 10 == 0 else None,
            author=f"Writer {rng.randrange(self.size.articles // 30)}",
            category=topic,
            tags=tuple(rng.choices(self._words[:500], k=3)),
            premium=number % 7 == 0,
        )

    def _prose(self, length):
        words = self.rng.choices(self._words, cum_weights=self._frequencies, k=length)
        return " ".join(f"{self.rng.choice(JOINERS)} {word}" for word in words)

    def _pick(self, time):
        """Mostly a new article, with a long tail of old ones."""
        published = bisect(self._times, time)
        back = int(self.rng.lognormvariate(0, 1.5) * self.size.articles / self.size.days / 15)
        return self.articles[published - 1 - back % published].article

    def _visit(self, time):
        rng = self.rng
        number = int(self.size.visits * rng.random() ** 2)
        who = {"publisher": PUBLISHER, "reader": f"{10**5 + number}"}
        where = {"device": "mobile" if number % 3 else "desktop", **who}
        article, previous, referrer = self._pick(time), None, rng.choice(REFERRERS)
        for _ in range(8):
            yield View(time=time, article=article, previous=previous, referrer=referrer, **where)
            time += rng.randrange(5, 35) * SECOND
            if rng.random() < 0.3:
                yield Engage(time=time, article=article, action="dwell", seconds=rng.randrange(5, 200), **who)
            if rng.random() < 0.4:
                return
            widget, teasers = rng.choice(WIDGETS), tuple(dict.fromkeys(self._pick(time) for _ in range(6)))
            yield Shown(time=time, articles=teasers, widget=widget, **where)
            if rng.random() < 0.5:
                return
            slot = int(len(teasers) * rng.random() ** 2)
            article, previous, referrer = teasers[slot], article, None
            yield Click(time=time, article=article, previous=previous, widget=widget, position=slot + 1, **where)
