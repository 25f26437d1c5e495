"""The dashboard, by what is on its screen."""

import pytest
from rich.cells import cell_len
from support.dashboard import KEYS, LARGE, SMALL, Watcher, watching
from support.kit import T0
from support.servers import serving, until

from edgerec.client import AsyncClient
from edgerec.domain.clock import wall_time
from edgerec.domain.settings import Config
from edgerec.domain.times import HOUR, MINUTE
from edgerec.formats.capture import Capture, ReadOptions
from edgerec.offline.playback import Playback
from edgerec.server import vitals
from edgerec_tui import app as dashboard
from edgerec_tui.keys import PAGE_KEYS


@pytest.mark.parametrize("size", [SMALL, LARGE])
async def test_the_first_screen_is_whole(busy, size):
    async with watching(busy.url, busy.token, size) as screen:
        await screen.sees("1", "▲1", "Story a", "8", "■")
        await screen.sees("2", "▼1", "Story b", "5")
        await screen.sees("6", "new", "Story f", "3")
        await screen.sees("Click share", "Contest CTR", "Readers now", "Lookup p99")
        await screen.sees("77.1%", "\N{EN DASH}")
        await screen.sees("00:00", "15", "100.0%", "Story b")
        await screen.sees("Search", "Publisher", "Measure", "Help", "Quit")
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
            ("question_mark", ("Share", "The part of the hour")),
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
        await screen.sees("7", "1", "4", "lists", "25.00%", "4.56")
        await screen.press("4")
        await screen.sees("Continuity", "mean 0.29")
        await screen.press("5")
        await screen.sees("Story k", "1", "1.0", "0%")
        await screen.press("7")
        await screen.sees("Clicks", "50")
        await screen.press("8")
        await screen.sees("Story c", "1", "1")
        await screen.press("w")
        await screen.sees("Most read today")
        await screen.press("0")
        await screen.sees("There is no experiment")
        await screen.press("1")
        await screen.sees("Top 6 by clicks")
        await screen.press("enter")
        await screen.sees("1 view, 13 clicks")
        await screen.sees("Story c", "100.0%")
        await screen.press("escape")
        await screen.sees("Earlier hours")


@pytest.mark.parametrize("size", [SMALL, LARGE, (30, 8)])
async def test_no_title_can_disturb_any_page_in_either_theme(api, size):
    nasty = "[/] [b]\x1b[2J\n\u202e漢字" + "寿" * 90
    await api.send(
        {"type": "article", "publisher": nasty, "article": nasty, "url": nasty}
        | dict.fromkeys(("title", "category", "author"), nasty),
        {"type": "click", "publisher": nasty, "article": nasty, "team": nasty, "widget": nasty},
        {"type": "click", "publisher": nasty, "article": nasty, "time": wall_time() - HOUR},
        {"type": "view", "publisher": nasty, "article": nasty, "referrer": nasty},
    )
    rule = {"kind": "pin", "article": nasty, "author": nasty, "note": nasty}
    assert (await api.call("POST", "/v1/rules", params={"publisher": nasty}, json=rule))[0] == 200
    async with watching(api.url, api.token, size) as screen:
        await screen.sees("[/] [b]\ufffd[2J")
        for key in ("t", *PAGE_KEYS, "1", "slash", "left_square_bracket", "enter", "enter", "r"):
            await screen.press(key)
            await screen.settles()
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
        await screen.sees("For a new reader")
        await screen.press("r")
        await screen.sees("Block it")
        await screen.press("enter", "6", "h", "enter", *"legal", "enter")
        await screen.sees("has blocked it")
        assert "a" not in await busy.ask()
        await screen.press("r")
        await screen.sees("Lift its rules")
        await screen.press("end", "enter", "enter", "enter")
        await screen.loses("blocked")
    assert [entry["rule"]["note"] for entry in (await busy.get("/v1/rules"))["history"]] == ["legal"] * 2


async def test_each_page_is_as_at_the_start_after_resizing_there_and_back(busy):
    async with watching(busy.url, busy.token) as screen:
        for key, only_when_large in [("1", "Forecast"), ("4", "By the article's age")]:
            await screen.press(key)
            await screen.settles()
            await screen.loses("│ …")
            before = screen.lines
            await screen.pilot.resize_terminal(*LARGE)
            await screen.sees(only_when_large)
            await until(lambda: screen.lines[-2].startswith("╰") and screen.lines[-2].endswith("╯"))
            await screen.pilot.resize_terminal(*SMALL)
            await until(lambda before=before: screen.lines == before)


async def test_views_lead_where_clicks_are_few_and_no_contest_is_named(api):
    await api.send(*[{"article": "read"}] * 608, {"type": "click", "article": "clicked"})
    await api.ask(widget="sidebar")
    async with watching(api.url, api.token, LARGE) as screen:
        await screen.sees("views (few clicks)")
        await screen.sees("View share", "Our CTR")
        await screen.sees("▸1", "read", "608")
        for key in ("3", "question_mark", "escape", "1", "question_mark"):
            await screen.press(key)
            await screen.settles()
            assert not any(word in screen.text.lower() for word in ("contest", "team", "rival", "scope"))


@pytest.mark.parametrize(("right", "holder"), [("read", "read key"), ("edit", "Maja, editor")])
async def test_a_key_opens_its_own_publisher_and_not_the_servers_figures(busy, right, holder):
    async with watching(busy.url, KEYS[right]) as screen:
        await screen.sees("news", holder)
        await screen.sees("▸1", "Story a")
        assert ("r Rule" in screen.text) == (right == "edit")
        assert "Lookup p99" not in screen.text and "Publisher" not in screen.text
        await screen.press("7")
        await screen.sees("need the API")
        await screen.sees("Publishers (1)")


async def test_a_write_key_is_told_which_key_to_use(busy):
    async with watching(busy.url, KEYS["write"]) as screen:
        await screen.sees("a write key opens no reports")


async def test_the_servers_graphs_move(busy, monkeypatch):
    monkeypatch.setattr(vitals, "SAMPLE_SECONDS", 0.05)
    async with watching(busy.url, busy.token) as screen:
        await screen.press("7")
        await screen.sees("Lookups 0/s", "Lookup p99")
        await screen.sees("CPU", "%", "Memory", "MB")
        await screen.sees("█████")


async def test_only_what_the_open_page_draws_is_asked_for(busy, monkeypatch):
    asked, call = set(), AsyncClient.call
    monkeypatch.setattr(AsyncClient, "call", lambda client, sent: asked.add(sent.path()) or call(client, sent))
    async with watching(busy.url, busy.token) as screen:
        await screen.press("9")
        await screen.sees("There is no rule")
        asked.clear()
        await until(lambda: "/v1/rules" in asked)
        await screen.settles()
        assert asked <= {"/v1/me", "/v1/publishers", "/v1/server", "/v1/stats", "/v1/contest", "/v1/rules"}


async def test_an_experiment_is_a_lift_with_its_interval(tmp_path):
    arms = {"old": {"strategy": "newest"}, "new": {"strategy": "popular"}}
    async with serving(tmp_path, experiments={"trial": {"arms": arms}}) as api:
        await api.send({"article": "a"})
        for reader in range(300):
            answer = await api.get("/v1/recommend", reader=reader)
            if reader % (2 if answer["strategy"] == "popular" else 10) == 0:
                await api.send({"type": "click", "article": "a", "reader": reader, "request_id": answer["request_id"]})
        async with watching(api.url, api.token) as screen:
            await screen.press("0")
            await screen.sees("trial", "split", "300", "decided: new wins")
            await screen.sees("Lift against old")
            await screen.sees("CTR", "new", "%", "%", "+", "%", "+", " to +")


async def test_links_stay_in_view_whole(busy):
    links = {"Desk": f"http://127.0.0.1:40000/desk#key={'k' * 32}", "News site": "http://127.0.0.1:40001/"}
    async with watching(busy.url, busy.token, links=links) as screen:
        await screen.sees("6", "Story f")
        await screen.sees("Desk", links["Desk"])
        await screen.sees("site", links["News site"])
