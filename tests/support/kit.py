"""Short ways to make events and ask questions."""

from collections import Counter
from pathlib import Path

import msgspec

from edgerec.domain.events import ArticleUpdate, Click, Engage, RuleChange, Shown, View, as_served
from edgerec.domain.requests import Request
from edgerec.domain.settings import Limits
from edgerec.domain.state import Kept, dump, load
from edgerec.engine import Engine
from edgerec.formats.config import parse_config
from edgerec.formats.rules import parse_rule
from edgerec.kernels.articles import ArticleColumns, Mask
from edgerec.kernels.keys import key_of
from edgerec.text import Library

# Monday 2 October 2017, 00:00 UTC.
T0 = 1_506_902_400_000
# Data folders as each format wrote them.
FOLDERS = Path(__file__).parents[1] / "store/folders"


def report(publisher, call, now=None, **parameters):
    """As the API would give it."""
    reply = call(publisher="news", **parameters).answer(publisher, now or publisher.now)
    return msgspec.json.decode(msgspec.json.encode(reply))


class Site:
    """One publisher on an engine, with a clock that tests move."""

    def __init__(self, name="news", engine=None, **settings):
        self.name = name
        self.engine = engine or Engine(parse_config({"defaults": settings}))
        self.now = T0
        self._made = Counter()

    @property
    def state(self):
        return self.engine.publisher(self.name)

    def send(self, kind, **fields):
        self.engine.apply(kind(**{"publisher": self.name, "time": self.now, **fields}))

    def publish(self, *articles, **fields):
        for article in articles:
            self.send(ArticleUpdate, article=article, **fields)

    def view(self, article, times=1, **fields):
        for _ in range(times):
            self.send(View, article=article, **fields)

    def click(self, article, times=1, **fields):
        for _ in range(times):
            self.send(Click, article=article, **fields)

    def engage(self, article, action, times=1, **fields):
        for _ in range(times):
            self.send(Engage, article=article, action=action, **fields)

    def show(self, *articles, **fields):
        self.send(Shown, articles=articles, **fields)

    def visit(self, *articles, times=1, **fields):
        """Each time, a new reader opens these articles in turn."""
        for _ in range(times):
            self._made["made"] += 1
            for article in articles:
                self.view(article, reader=f"stranger-{self._made['made']}", **fields)

    def rule(self, kind, **fields):
        self._made["rules"] += 1
        rule = parse_rule({"kind": kind, **fields}, f"r{self._made['rules']}", self.now, Limits())
        self.send(RuleChange, rule=rule)
        return rule.id

    def answer(self, strategy=None, **fields):
        return self.engine.recommend(self.name, Request(strategy=strategy, **fields), self.now)

    def ask(self, strategy=None, **fields):
        return [offer.id for offer in self.answer(strategy, **fields).offers]

    def serve(self, strategy=None, **fields):
        """Asks as a server does, which records the answer."""
        answer = self.answer(strategy, **fields)
        self.engine.apply(as_served(self.name, self.now, Request(strategy=strategy, **fields), answer))
        return [offer.id for offer in answer.offers]

    def report(self, call, **parameters):
        return report(self.state, call, self.now, **parameters)

    def restart(self, **settings):
        """Goes through a snapshot, into the same settings unless new ones are given."""
        saved = self.engine.dump()
        self.engine = Engine(parse_config({"defaults": settings}) if settings else self.engine.config)
        self.engine.load(saved)


class DatedLibrary(Library):
    """A text library that stands alone, and so keeps its articles' dates itself."""

    times: Kept[dict[str, int]]

    def __init__(self, *settings, **named):
        self.times = {}
        super().__init__(lambda article: self.times[article], *settings, **named)

    def add(self, article, time, *texts, **details):
        self.times[article] = time
        return super().add(article, *texts, **details)


def article_columns(count):
    """A table of articles 1 to `count`, each with its number as its id."""
    columns = ArticleColumns(["", *map(str, range(1, count + 1))])
    for article in range(1, count + 1):
        columns.add(article, key_of(str(article)), T0, True)
    return columns


class Allowing(Mask):
    def __init__(self, articles):
        self.articles = articles

    def allows(self, article):
        return article in self.articles


def reloaded(old, new):
    load(new, msgspec.msgpack.encode(dump(old)))
    return new


def random_traffic(rng, count, start=T0, publisher="news", step=20_000):
    """Every kind of event, some of them late."""
    now = start
    for _ in range(count):
        now += rng.randrange(step)
        common = {"publisher": publisher, "time": now - rng.choice([0, 0, 0, 0, 5_000, 4_000_000])}
        article = str(1 + int(rng.expovariate(0.1)) + (now - start) // 3_600_000)
        reader = rng.choice([None, *map(str, range(30))])
        device, team = rng.choice(["phone", "desk"]), rng.choice([None, "7", "9"])
        kind = rng.random()
        if kind < 0.7:
            yield View(article=article, reader=reader, category=f"c{int(article) % 3}", device=device, **common)
        elif kind < 0.8:
            position = rng.randint(1, 3)
            yield Click(article=article, reader=reader, team=team, widget="w", position=position, **common)
        elif kind < 0.9:
            yield Shown(articles=(article, "2", "3"), reader=reader, team=team, widget="w", **common)
        elif kind < 0.95:
            yield Engage(article=article, reader=reader, action=rng.choice(["like", "share"]), **common)
        else:
            title = " ".join(rng.sample(["Flood", "vote", "Berlin", "storm", "cup", "bank", "strike"], 3))
            yield ArticleUpdate(article=article, title=title, recommendable=rng.random() < 0.9, **common)
