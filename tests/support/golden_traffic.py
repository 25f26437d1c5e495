"""Seeded traffic that feeds every feature of blend. The golden files stand on it, so it must never change."""

import random

from edgerec.domain.events import ArticleUpdate, Click, Engage, Interest, Shown, View
from edgerec.domain.requests import Request
from edgerec.domain.times import HOUR, MINUTE
from support.kit import T0

STORIES = {
    "world": "The river Elbe flooded Dresden overnight, and rescue boats took families from the old town",
    "sport": "Hamburg won the cup final on penalties, as the goalkeeper saved twice before a full stadium",
    "money": "The central bank raised interest rates again, and warned that inflation would last the winter",
}
REFERRERS = ["https://search.example/q", "https://social.example", "direct visit", None]


def traffic(publisher="news", articles=15, count=900):
    rng, now, readers = random.Random(13), T0, [f"r{number}" for number in range(150)]
    ids = [f"a{number}" for number in range(articles)]
    for number, article in enumerate(ids[:-3]):
        category, text = list(STORIES.items())[number % 3]
        words = rng.sample(text.split(), 9)
        yield ArticleUpdate(
            publisher=publisher,
            time=now,
            article=article,
            title=" ".join(words[:5]),
            text=" ".join(words),
            url=f"https://news.example/{article}",
            category=category,
            tags=(f"tag{number % 4}",),
            published_at=now - number * HOUR if number % 2 else None,
            premium=number % 5 == 0,
        )
    for reader, tag in zip(readers[:9], ["tag0", "tag1", "sport"] * 3, strict=True):
        yield Interest(publisher=publisher, time=now, reader=reader, tag=tag, weight=0.8)
    for number in range(count):
        now += rng.randrange(MINUTE)
        common = {"publisher": publisher, "time": now - rng.choice([0] * 9 + [2 * MINUTE])}
        # A few readers are about at a time, and each comes back later.
        reader = rng.choice([None, *[readers[(number // 4 + rng.randrange(6)) % len(readers)]] * 9])
        article, device, kind = ids[int(articles * rng.random() ** 2)], rng.choice(["phone", "desk"]), rng.random()
        if kind < 0.8:
            context = {"device": device, "region": rng.choice("NSE"), "referrer": rng.choice(REFERRERS)}
            previous = None if reader else rng.choice(ids)
            yield View(article=article, reader=reader, previous=previous, **context, **common)
        elif kind < 0.95:
            listed = {"reader": reader, "widget": "box", "device": device, "request_id": f"q{number}", **common}
            shown, position = tuple(rng.sample(ids, 4)), rng.choice([1, 1, 2, 3, 4])
            yield Shown(articles=shown, **listed)
            if rng.random() < 0.5:
                yield Click(article=shown[position - 1], position=position, **listed)
                yield View(article=shown[position - 1], reader=reader, device=device, **common)
        else:
            yield Engage(article=article, reader=reader, action=rng.choice(["finish", "like", "share"]), **common)


REQUESTS = [
    Request(),
    Request(article="a0"),
    Request(article="not in the catalogue", category="sport", reader="r70"),
    Request(reader="r1", device="desk"),
    Request(reader="r2", article="a4", device="phone", region="N", referrer="https://search.example/other"),
    Request(reader="a stranger", article="a13", region="far away", referrer="direct visit"),
    *(Request(reader=f"r{number}", article=f"a{number % 5}", device="phone", region="S") for number in range(73, 79)),
]
