"""The site and its readers: what is true, and what they do.

A teaser is clicked with a chance of: the widget's base rate x its position's bias x the article's
appeal x its freshness x the reader's taste for the topic. Editors put what seems best on top of the
front page; under each article, we and three rival teams take turns to fill the "read next" box.
"""

import heapq
from collections import defaultdict
from collections.abc import Generator
from dataclasses import dataclass
from math import cos, exp2, pi
from random import Random

from edgerec.domain.events import AnyEvent, ArticleUpdate, Click, Engage, Served, Shown, View
from edgerec.domain.requests import Request
from edgerec.domain.times import DAY, HOUR, MINUTE, SECOND
from edgerec.offline.simulation.headlines import TOPICS, headline

# The name is the label: it is on every event, and so on every screen and report.
PUBLISHER = "simulated-news"
FRONT, READ_NEXT = "front-page", "read-next"
BASE_RATE = {FRONT: 0.16, READ_NEXT: 0.035}
POSITION_BIAS = (1.0, 0.7, 0.52, 0.42, 0.35, 0.3, 0.26, 0.23, 0.21, 0.2)
OUR_TEAM, RIVALS = "edgerec", ("rival-hot", "rival-new", "rival-random")
OUR_TURNS = 0.55
FROM_FRONT_PAGE = 0.7
TASTE = 2.0
ARTICLES_AN_HOUR = 3
LIVE_ARTICLES = 150
PAGE_REFRESH = 10 * MINUTE

# Yields events in time order. A request is yielded as a `Served`, and gets its answer sent back.
Script = Generator[AnyEvent, Served | None, None]


@dataclass
class Story:
    id: str
    title: str
    topic: str
    published: int
    appeal: float
    half_life: int
    # How many times its appeal it has on a phone.
    on_mobile: float
    # How many times its appeal editors take it to have.
    overrated: float
    # Editors consider it for the front page.
    is_noticed: bool = True

    def draw(self, time: int, device: str = "") -> float:
        fading = exp2(-max(time - self.published, 0) / self.half_life)
        return self.appeal * fading * (self.on_mobile if device == "mobile" else 1)


@dataclass(frozen=True)
class Person:
    id: str
    device: str
    topic: str

    def taste_for(self, story: Story) -> float:
        return 1 if story.topic == self.topic else 1 / TASTE


class World:
    def __init__(
        self,
        seed: int,
        start: int,
        visits_an_hour: float,
        strategies: tuple[str, ...] = (),
        misjudgement: float = 0.5,
        fatigue: float = 0,
    ) -> None:
        """Our requests take turns among `strategies`, or name none.

        `misjudgement` is the spread of the editors' lasting error about an article's log appeal, which spreads by 0.5.
        `fatigue` is the share of a teaser's chance that is lost each time its reader skips it in the top slot.
        """
        self._misjudgement, self._fatigue = misjudgement, fatigue
        # By reader and article. A skip counts by its position's bias, since lower slots are less often looked at.
        self._skips = defaultdict[tuple[str, str], float](float)
        self.rng = Random(seed)
        # Its own, so that a seed gives the same articles whatever readers are offered.
        self._newsroom_rng = Random(f"newsroom {seed}")
        self.stories: dict[str, Story] = {}
        self.start = start
        # By strategy: what our lists would earn on average, free of the readers' luck.
        self.expected_clicks = defaultdict[str | None, float](float)
        self.visits_an_hour = visits_an_hour
        self._strategies = strategies
        self._people = max(int(visits_an_hour * 12), 10)
        self._live: list[Story] = []
        self._front: list[Story] = []
        self._front_made = 0

    def publish(self, time: int, age: int = 0, appeal: float | None = None, is_noticed: bool = True) -> ArticleUpdate:
        rng, topic = self._newsroom_rng, self._newsroom_rng.choice(list(TOPICS))
        appeal = appeal or rng.lognormvariate(0, 0.5)
        half_life, on_mobile = rng.randint(4 * HOUR, 16 * HOUR), rng.lognormvariate(0, 0.15)
        title, overrated = headline(topic, rng), rng.lognormvariate(0, self._misjudgement)
        id = str(1001 + len(self.stories))
        story = Story(id, title, topic, time - age, appeal, half_life, on_mobile, overrated, is_noticed)
        self.stories[story.id] = story
        self._live = [*self._live[-LIVE_ARTICLES:], story]
        return ArticleUpdate(
            publisher=PUBLISHER,
            time=time,
            article=story.id,
            title=story.title,
            category=topic,
            source="simulated",
            published_at=story.published,
        )

    def newsroom(self) -> Script:
        for hours_old in range(24, 0, -1):
            yield self.publish(self.start, age=hours_old * HOUR)
        time = self.start
        while True:
            time += int(self._newsroom_rng.expovariate(ARTICLES_AN_HOUR / HOUR))
            # Looking ahead must not put an article on the site early.
            yield Shown(publisher=PUBLISHER, time=time, articles=())
            yield self.publish(time)

    def next_arrival(self, time: int) -> int:
        """Traffic peaks at 15:00 UTC, and is a fifth of that at 03:00."""
        rhythm = 1 + 2 / 3 * cos((time % DAY - 15 * HOUR) / DAY * 2 * pi)
        return time + int(self.rng.expovariate(self.visits_an_hour * rhythm / HOUR))

    def visit(self, time: int) -> Script:
        rng, number = self.rng, int(self._people * self.rng.random() ** 2)
        person = Person(
            f"reader-{number}", "mobile" if number % 5 < 3 else "desktop", list(TOPICS)[number % len(TOPICS)]
        )
        read: list[str] = []
        story: Story | None
        if rng.random() < FROM_FRONT_PAGE:
            story, referrer = (yield from self._offer(person, time, FRONT, self._front_page(time), read)), "front page"
        else:
            story, referrer = rng.choices(self._live, [live.draw(time) ** 2 for live in self._live])[0], "search"
        while story:
            time += SECOND
            yield View(
                publisher=PUBLISHER,
                time=time,
                article=story.id,
                reader=person.id,
                device=person.device,
                referrer=referrer,
            )
            read.append(story.id)
            page, seconds = story, rng.randint(20, 180)
            teasers, team, answer = yield from self._read_next(person, time, page)
            time += seconds * SECOND
            if rng.random() < 0.1 * page.appeal:
                yield Engage(publisher=PUBLISHER, time=time, article=page.id, reader=person.id, seconds=seconds)
            story = yield from self._offer(person, time, READ_NEXT, teasers, read, team, answer)
            referrer = "article"

    def _front_page(self, time: int) -> list[Story]:
        if time - self._front_made >= PAGE_REFRESH:
            self._front, self._front_made = self._seeming_best(time, len(POSITION_BIAS), noise=0.3), time
        return self._front

    def _seeming_best(self, time: int, size: int, noise: float) -> list[Story]:
        noticed = [story for story in self._live[-60:] if story.is_noticed]
        return heapq.nlargest(
            size, noticed, key=lambda s: s.draw(time) * s.overrated * self.rng.lognormvariate(0, noise)
        )

    def _read_next(
        self, person: Person, time: int, page: Story
    ) -> Generator[AnyEvent, Served | None, tuple[list[Story], str, Served | None]]:
        rng = self.rng
        if rng.random() < OUR_TURNS:
            strategy = rng.choice(self._strategies) if self._strategies else None
            request = Request(
                reader=person.id,
                article=page.id,
                strategy=strategy,
                widget=READ_NEXT,
                device=person.device,
                team=OUR_TEAM,
            )
            answer = yield Served(publisher=PUBLISHER, time=time, request=request)
            ours = [self.stories[id] for id in answer.articles if id in self.stories] if answer else []
            return ours, OUR_TEAM, answer
        team = rng.choice(RIVALS)
        if team == "rival-hot":
            teasers = rng.sample(self._front_page(time), 7)
        else:
            teasers = self._live[:-8:-1] if team == "rival-new" else rng.sample(self._live, 7)
        return [story for story in teasers if story is not page][:6], team, None

    def _offer(
        self,
        person: Person,
        time: int,
        widget: str,
        teasers: list[Story],
        read: list[str],
        team: str | None = None,
        answer: Served | None = None,
    ) -> Generator[AnyEvent, Served | None, Story | None]:
        """Shows teasers, and returns the one that is clicked, if any."""
        shown = Shown(
            publisher=PUBLISHER,
            time=time,
            articles=tuple(story.id for story in teasers),
            widget=widget,
            reader=person.id,
            device=person.device,
            team=team,
            request_id=answer.request_id if answer else None,
        )
        yield shown
        chances = [
            BASE_RATE[widget]
            * bias
            * story.draw(time, person.device)
            * person.taste_for(story)
            * (story.id not in read)
            * (1 - self._fatigue) ** self._skips.get((person.id, story.id), 0)
            for story, bias in zip(teasers, POSITION_BIAS, strict=False)
        ]
        if answer:
            self.expected_clicks[answer.strategy] += sum(chances)
        position = self._position_clicked(chances)
        clicked = teasers[position - 1] if position else None
        if self._fatigue:
            for story, bias in zip(teasers, POSITION_BIAS, strict=False):
                self._skips[person.id, story.id] += 0 if story is clicked else bias
        if clicked:
            about = {name: getattr(shown, name) for name in ("widget", "reader", "device", "team", "request_id")}
            yield Click(publisher=PUBLISHER, time=time, article=clicked.id, position=position, **about)
        return clicked

    def _position_clicked(self, chances: list[float]) -> int | None:
        luck = self.rng.random()
        for position, chance in enumerate(chances, start=1):
            luck -= chance
            if luck < 0:
                return position
        return None
