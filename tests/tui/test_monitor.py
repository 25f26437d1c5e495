"""The dashboard, by what is on its screen."""

import asyncio
from contextlib import asynccontextmanager

import pytest
from rich.cells import cell_len
from support.kit import T0
from support.servers import serving

from edgerec.client import Client
from edgerec.domain.clock import wall_time
from edgerec.domain.settings import Config
from edgerec.domain.times import HOUR, MINUTE
from edgerec.formats.capture import Capture, ReadOptions
from edgerec.offline.playback import Playback
from edgerec.server import vitals
from edgerec_tui import app as dashboard
from edgerec_tui.pages import PAGES

SMALL, LARGE = (80, 24), (200, 50)


@pytest.fixture(autouse=True)
def quick_polls(monkeypatch):
    monkeypatch.setattr(dashboard, "POLL_SECONDS", 0.1)
    monkeypatch.setattr(dashboard, "REPLAY_POLL_SECONDS", 0.1)


class Watcher:
    def __init__(self, pilot):
        self.app, self.press = pilot.app, pilot.press

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    async def sees(self, *words):
        """Waits for a line that holds all the words, in this order."""
        for _ in range(500):
            for line in self.lines:
                rest = line
                if all(word in rest and (rest := rest.partition(word)[2] + " ") for word in words):
                    return line
            await asyncio.sleep(0.02)
        pytest.fail(f"no line with {words} in:\n" + "\n".join(self.lines))


@asynccontextmanager
async def watching(url, token, size=SMALL):
    async with Client(url, token) as client, dashboard.Monitor(client, editor=client).run_test(size=size) as pilot:
        yield Watcher(pilot)


def clicks(hour, counts, **fields):
    time = T0 + hour * HOUR
    return [{"type": "click", "article": id, "time": time, **fields} for id, n in counts.items() for _ in range(n)]


@pytest.fixture
async def busy(tmp_path):
    async with serving(tmp_path, {"clock": "events"}) as api:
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


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_the_first_screen_is_whole(busy, size):
    async with watching(busy.url, busy.token, size) as screen:
        await screen.sees("1", "▲1", "Story a", "8", "█")
        await screen.sees("2", "▼1", "Story b", "5")
        await screen.sees("6", "new", "Story f", "3")
        await screen.sees("77.1%", "\N{EN DASH}", "/s")
        await screen.sees("00:00", "15", "100.0%", "Story b")
        await screen.sees("Publisher", "Scope", "Measure", "Hour", "Help", "Quit")
        assert any("Forecast" in line for line in screen.lines) == (size == LARGE)


async def test_keys_choose_hour_scope_measure_and_publisher(busy):
    async with watching(busy.url, busy.token) as screen:
        await screen.sees("Story a")
        for key, words in [
            ("left", ("1", "Story b", "9")),
            ("n", ("1", "Story a", "8")),
            ("s", ("▸1", "Story k", "1")),
            ("m", ("No views with a contest team",)),
            ("s", ("View share",)),
            ("p", ("other", "views (no clicks)")),
            ("question_mark", ("Next publisher",)),
        ]:
            await screen.press(key)
            await screen.sees(*words)


async def test_each_page_shows_its_figures(busy):
    async with watching(busy.url, busy.token) as screen:
        await screen.sees("Story a")
        await screen.press("2")
        first, second = await screen.sees("#1"), await screen.sees("#2")
        assert first.split()[2:4] == ["A", "[B]"] and second.split()[2:4] == ["B", "A"]
        await screen.sees("#3", "·", "·")
        await screen.press("3")
        await screen.sees("1", "7", "1", "4", "lists", "25.00%", "4.56")
        await screen.press("4")
        await screen.sees("Continuity", "mean 0.29")
        await screen.press("5")
        await screen.sees("Story k", "1", "1.0", "0%")
        await screen.press(str(len(PAGES)))
        await screen.sees("Clicks", "50")
        await screen.press("1")
        await screen.sees("Top 6 by clicks")
        await screen.press("enter")
        await screen.sees("1 views, 13 clicks")
        await screen.sees("Story c", "100.0%")
        await screen.press("escape")
        await screen.sees("Earlier hours")


@pytest.mark.parametrize("size", [SMALL, LARGE, (30, 8)])
async def test_no_title_can_disturb_any_page_in_either_theme(api, size):
    nasty = "[/] [b]\x1b[2J\n\u202e漢字" + "寿" * 90
    await api.send(
        {"type": "article", "publisher": nasty, "article": nasty, "title": nasty, "category": nasty, "url": nasty},
        {"type": "click", "publisher": nasty, "article": nasty, "team": nasty},
        {"type": "click", "publisher": nasty, "article": nasty, "time": wall_time() - HOUR},
    )
    async with watching(api.url, api.token, size) as screen:
        await screen.sees("[/] [b]\ufffd[2J")
        for key in ("t", *map(str, range(2, len(PAGES) + 1)), "1", "enter"):
            await screen.press(key)
            await asyncio.sleep(0.05)
            assert {cell_len(line) for line in screen.lines} == {size[0]}
            assert not any(char in line for line in screen.lines for char in "\x1b\n\u202e")


async def test_banners_for_a_wrong_token_an_absent_server_and_stale_input(tmp_path, monkeypatch):
    async with serving(tmp_path) as api:
        url, token = api.url, api.token
        async with watching(url, "wrong") as screen:
            await screen.sees("refused the token")
        async with watching(url, token) as screen:
            await screen.sees("Waiting for the first event")
            await api.send({"article": "a"})
            await screen.sees("views (no clicks)")
            monkeypatch.setattr(vitals, "wall_time", lambda: wall_time() + 15 * MINUTE)
            await screen.sees("Input is stale", "0:15:0")
    monkeypatch.setattr(vitals, "wall_time", wall_time)
    async with watching(url, token) as screen:
        await screen.sees("no answer from")
        async with serving(tmp_path, {"port": int(url.rpartition(":")[2])}):
            await screen.sees("▸1", "a", "1")
            assert not any("no answer" in line for line in screen.lines)


async def test_a_replay_pauses_steps_and_jumps_both_ways(tmp_path):
    rows = [f"{T0 + minute * MINUTE},hour{minute // 60}" for minute in range(6 * 60)]
    (tmp_path / "day.csv").write_text("\n".join(["time,article", *rows]))
    playback = Playback(lambda: Capture([tmp_path / "day.csv"], ReadOptions()), Config(), speed=1)
    async with dashboard.Monitor(playback, player=playback).run_test(size=SMALL) as pilot:
        screen = Watcher(pilot)
        await screen.sees("00:00 ▶ 1x")
        await screen.sees("Pause", "Jump", "Help", "Quit")
        for keys, words in [
            (["plus"], ("▶ 10x",)),
            (["space"], ("paused",)),
            (["full_stop"], ("▸1", "hour0", "60")),
            (["full_stop"], ("01:59 paused",)),
            (["j", "4", "enter"], ("▸1", "hour4", "60")),
            (["j", "minus", "2", "enter"], ("Events played",)),
            ([], ("100.0% of 60", "180")),
            (["j", "x", "enter"], ("not an hour",)),
            (["escape", "j", "9", "enter"], ("ended",)),
        ]:
            await screen.press(*keys)
            await screen.sees(*words)


async def test_a_rule_is_made_and_lifted_on_the_articles_page(busy):
    async with watching(busy.url, busy.token) as screen:
        await screen.sees("Story a")
        await screen.press("enter")
        await screen.sees("It is shown in slot")
        await screen.press("r")
        await screen.sees("Block it")
        await screen.press("enter", "6", "h", "enter", *"legal", "enter")
        await screen.sees("has blocked it")
        assert "a" not in await busy.ask()
        await screen.press("r")
        await screen.sees("Lift its rules")
        await screen.press("end", "enter", "enter", "enter")
        await screen.sees("It is shown in slot")
    assert [entry["rule"]["note"] for entry in (await busy.get("/v1/rules"))["history"]] == ["legal"] * 2
