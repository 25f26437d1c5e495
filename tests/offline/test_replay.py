import pytest
from support.kit import T0

from edgerec.domain.events import ArticleUpdate, View
from edgerec.domain.times import HOUR
from edgerec.engine import Engine
from edgerec.offline import replay
from edgerec.offline.targets import LocalTarget


class Quiet:
    def on_progress(self, played):
        self.played = played


async def test_speed_spaces_events_by_their_times(monkeypatch):
    clock = [100.0]

    async def sleep(seconds):
        clock[0] += seconds

    monkeypatch.setattr(replay, "monotonic", lambda: clock[0])
    monkeypatch.setattr(replay.asyncio, "sleep", sleep)
    player = replay.Replay(LocalTarget(Engine()), Quiet(), speed=60)
    await player.play(View(publisher="news", article="a", time=T0 + hours * HOUR) for hours in range(3))
    assert player.summary.seconds == pytest.approx(120, abs=0.01)


async def test_as_now_keeps_an_articles_age():
    engine = Engine()
    event = ArticleUpdate(publisher="news", article="a", time=T0, published_at=T0 - HOUR)
    await replay.Replay(LocalTarget(engine), Quiet(), as_now=True).play([event])
    news = engine.publisher("news")
    assert news.now > T0
    assert news.now - news.catalogue.get("a").publish_time == HOUR
