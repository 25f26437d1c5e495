import pytest
from support.dashboard import KEYS, clicks
from support.kit import T0
from support.servers import serving

from edgerec_tui import app as dashboard


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(dashboard, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(dashboard, "REPLAY_POLL_SECONDS", 0.1)


@pytest.fixture
async def busy(tmp_path):
    news = {"read_key": KEYS["read"], "write_key": KEYS["write"], "editor_keys": {"Maja": KEYS["edit"]}}
    async with serving(tmp_path, {"clock": "events"}, publishers={"news": news, "other": {}}) as api:
        await api.send(
            *({"type": "article", "article": id, "title": f"Story {id}", "time": T0} for id in "abcdefghijk"),
            *clicks(0, {"b": 9, "a": 5, "k": 1}),
            *clicks(1, dict(zip("abcdefghijk", [8, 5, 5, 3, 3, 3, 2, 2, 2, 1], strict=False))),
            *({"type": "shown", "articles": ["k"], "team": 7} for _ in range(4)),
            *clicks(1, {"k": 1}, team=7),
            {"article": "a", "reader": "ann"},
            {"article": "c", "reader": "ann"},
            {"article": "x", "publisher": "other", "time": T0},
        )
        yield api
