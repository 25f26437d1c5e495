"""A running server takes up a changed config."""

import asyncio
import random
import signal
import subprocess
import sys
import time

from aiohttp import web
from aiohttp.test_utils import TestServer
from msgspec.structs import replace
from support import open_loop
from support.cluster import Cluster, level, replicas
from support.kit import Site
from support.servers import becomes, server_process, serving, until
from yarl import URL

from edgerec.domain.reloading import OF_A_PUBLISHER, reloaded
from edgerec.formats.config import parse_config

OLD, NEW = "old-0123456789abcdef", "new-0123456789abcdef"
ORIGIN = "http://127.0.0.1:9"
ARMS = {"popular": {"strategy": "popular"}, "newest": {"strategy": "newest"}}
VIEWS = [{"article": f"a{number % 9}", "reader": f"r{number // 3}"} for number in range(60)]
CHANGED = {
    **{"read_key": OLD, "write_key": NEW, "editor_keys": {"desk": OLD * 2}, "origins": [ORIGIN], "browser_votes": 9},
    **{"read_pages": False, "page_rate": 1, "recheck_every": "9m", "stale_after": "1m", "strategy": "popular"},
    **{"fresh_for": "1m", "still_read": 1, "sections": "same", "explore": 1, "tag_weights": {"a": {"video": 1}}},
}


async def status(api, key, path="/v1/stats?publisher=news"):
    return (await api.call("GET", path, {"Authorization": f"Bearer {key}"}))[0]


async def test_keys_origins_strategies_and_experiments_change_at_once(tmp_path):
    async with serving(tmp_path, publishers={"news": {"read_key": OLD}}) as api:
        await api.send(*VIEWS)
        news = {"read_key": NEW, "origins": [ORIGIN], "read_pages": False, "strategy": "trending"}
        await api.reload(publishers={"news": news}, experiments={"trial": {"widget": "side", "arms": ARMS}})
        assert (await status(api, OLD), await status(api, NEW)) == (401, 200)
        assert (await api.get("/v1/recommend"))["strategy"] == "trending"
        assert {(await api.get("/v1/recommend", widget="side", reader=n))["strategy"] for n in range(20)} == set(ARMS)
        page = "POST", "/page/events?publisher=news", {"Origin": ORIGIN}
        assert (await api.call(*page, json={"type": "view", "article": "a1"}))[1]["accepted"] == 1

        await api.reload()
        assert ((await api.call(*page, json={}))[0], await status(api, NEW)) == (401, 401)
        assert (await api.get("/v1/experiments"))["experiments"][0]["mode"] == "ended"
        assert ((await api.get("/v1/stats"))["views"], (await api.get("/healthz"))["problems"]) == (61, [])


async def test_a_key_that_is_revoked_while_its_body_arrives_is_not_taken_for_the_api_token(tmp_path):
    async with serving(tmp_path, publishers={"news": {"read_key": OLD}}) as api:
        reader, writer = await asyncio.open_connection("127.0.0.1", URL(api.url).port)
        body = b'{"publisher": "other"}'
        head = open_loop.http("POST", "/v1/recommend", body, token=OLD).removesuffix(b"\r\n" + body)
        writer.write(head + b"Expect: 100-continue\r\n\r\n")
        await reader.readuntil(b"Continue\r\n\r\n")
        await api.reload()
        writer.write(body)
        assert (await reader.readline()).split()[1] == b"401"
        writer.close()


async def test_an_experiment_that_has_ended_keeps_its_baseline(tmp_path):
    arms = ARMS | {"popular": {"strategy": "popular", "share": 1e-6}}
    async with serving(tmp_path, experiments={"trial": {"arms": arms}}) as api:
        await api.send(*VIEWS)
        await api.ask(reader="ann")
        await api.get("/v1/stats")
        await api.reload()
        assert [arm["arm"] for arm in (await api.get("/v1/experiments"))["experiments"][0]["arms"]] == list(arms)


async def test_feeds_and_pages_start_and_stop_and_an_unchanged_feed_is_left_alone(tmp_path):
    asked = []

    async def answer(request):
        asked.append(name := request.match_info["name"])
        if name == "story":
            head = '<meta property="og:type" content="article"><meta property="og:title" content="From its page">'
            return web.Response(text=head, content_type="text/html")
        return web.Response(text=f"<rss><channel><item><guid>{name}</guid><title>{name}</title></item></channel></rss>")

    site = web.Application()
    site.router.add_get("/{name}", answer)
    async with TestServer(site, host="127.0.0.1") as site:
        origin = f"http://127.0.0.1:{site.port}"
        kept, gone, added = ({"publisher": "news", "url": f"{origin}/{name}"} for name in ("kept", "gone", "added"))
        async with serving(tmp_path, feeds=[kept, gone | {"every": "0.05s"}]) as api:
            await until(lambda: asked.count("gone") > 1)
            await api.reload(feeds=[kept, added], publishers={"news": {"origins": [origin]}})
            await api.send({"article": f"{origin}/story"})
            await until(lambda: api.service.engine.has_article("news", "added"))
            polls = asked.count("gone")
            await until(lambda: api.service.engine.description("news", f"{origin}/story").title == "From its page")
            assert (asked.count("kept"), asked.count("gone")) == (1, polls)
            assert [feed["address"] for feed in (await api.get("/v1/server"))["feeds"]] == [kept["url"], added["url"]]


def test_what_needs_a_restart_is_held_and_named_but_a_new_publisher_takes_everything():
    running = parse_config({"publishers": {"left": {"timezone": "Asia/Tokyo", "read_key": OLD}, "plain": {}}})
    own = {"timezone": "Europe/Berlin", "explore": 0.5}
    wanted = {"server": {"port": 1, "browser_rate": 9}, "limits": {"boxes": 2}, "publishers": {"news": own, "new": own}}
    config, waiting = reloaded(running, parse_config(wanted), {"news", "left", "plain"})
    assert waiting == ["server.port", "limits.boxes", "publishers.left.timezone", "publishers.news.timezone"]
    assert (config.server, config.limits) == (replace(running.server, browser_rate=9), running.limits)
    assert {name: (each.timezone, each.explore, each.read_key) for name, each in config.publishers.items()} == {
        "news": ("UTC", 0.5, ""),
        "new": ("Europe/Berlin", 0.5, ""),
        "left": ("Asia/Tokyo", 0.2, ""),
    }


def test_no_setting_that_reloads_changes_what_events_make_of_the_state():
    assert set(CHANGED) == set(OF_A_PUBLISHER)
    sites = Site(origins=["http://127.0.0.1:8"]), Site(origins=["http://127.0.0.1:8"])
    sites[1].engine.reconfigure(parse_config({"publishers": {"news": CHANGED}}))
    for site in sites:
        rng = random.Random(0)
        for number in range(600):
            site.view(f"a{rng.randrange(20)}", reader=f"r{number // 4}")
    assert sites[0].engine.dump() == sites[1].engine.dump()


def test_sighup_reloads_a_bad_file_changes_nothing_and_recovery_gives_the_same_answers(tmp_path):
    config, rng = tmp_path / "config.toml", random.Random(0)
    arms = '[experiments.trial]\narms = { popular = { strategy = "popular" }, newest = { strategy = "newest" } }\n'
    config.write_text(arms)
    arguments = tmp_path / "data", "--config", config, "--clock", "events"

    def traffic(server):
        for _ in range(150):
            reader = f"r{rng.randrange(10**6)}"
            reply = server.call(f"/v1/recommend?publisher=news&reader={reader}")
            sent = {"publisher": "news", "reader": reader, "article": reply["articles"][0]["id"]}
            click = sent | {"type": "click", "request_id": reply["request_id"]}
            server.call("/v1/events", [click] * (reply["strategy"] == "newest") + [sent | {"type": "view"}])

    def answers(server):
        shares = [arm["share"] for arm in server.call("/v1/experiments?publisher=news")["experiments"][0]["arms"]]
        asked = "/v1/recommend?publisher=news&strategy=blend&article=a"
        return shares, [server.call(f"{asked}{number}")["articles"] for number in range(9)]

    def hang_up(server, text):
        config.write_text(text)
        server.process.send_signal(signal.SIGHUP)
        return next(line for line in server.process.stderr if "config" in line)

    with server_process(*arguments) as server:
        server.call("/v1/events", [view | {"type": "view", "publisher": "news"} for view in VIEWS])
        traffic(server)
        faults = {"[defaults]\nstrategy = 'blned'": "blned", "[defaults": "config.toml", "": "is empty"}
        for bad, cause in (faults | {"a = " + "[" * 2000: "RecursionError"}).items():
            assert cause in hang_up(server, bad).partition("nothing has changed")[2]
            assert "refused the config" in server.call("/healthz")["problems"][0]
        assert "need a restart: limits.boxes" in hang_up(server, f"{arms}[limits]\nboxes = 3")
        assert server.call("/healthz")["problems"] == ["changed settings need a restart: boxes"]
        assert hang_up(server, f"{arms}mode = 'bandit'").endswith("reloaded the config\n")
        traffic(server)
        before = answers(server)
    with server_process(*arguments) as server:
        assert answers(server) == before
        server.process.terminate()
        next(line for line in server.process.stderr if "stopping" in line)
        while server.process.poll() is None:
            server.process.send_signal(signal.SIGHUP)
            time.sleep(0.005)
        assert server.process.returncode == 0


def test_sighup_does_not_end_a_server_that_is_still_importing(tmp_path):
    hook = "lambda event, args: event == 'import' and args[0] == 'uvloop' and os.kill(os.getpid(), signal.SIGHUP)"
    program = f"import os, signal, sys; sys.addaudithook({hook}); import edgerec.__main__"
    command = [sys.executable, "-c", program, "serve", "--config", tmp_path / "missing.toml"]
    assert "cannot read the config" in subprocess.run(command, capture_output=True, text=True).stderr


async def test_replicas_that_reload_one_after_the_other_come_to_agree(tmp_path):
    tables = {"defaults": {"strategy": "popular"}, "experiments": {"trial": {"arms": ARMS, "mode": "bandit"}}}

    async def problems():
        return [*one.service.problems(), *two.service.problems()]

    with Cluster(tmp_path) as cluster:
        async with replicas(cluster, tmp_path) as start:
            one, two = await start("one"), await start("two")
            await one.send(*VIEWS)
            await one.reload(**tables)
            await until(lambda: "other engine settings" in "".join(two.service.problems()))
            await two.send(*VIEWS)
            await two.reload(**tables)
            await becomes(problems, [])
            three = await start("three", **tables)
            await level(one, two, three)
            lists = [await each.ask(strategy="blend", article="a1") for each in (one, two, three)]
            assert lists == [lists[0]] * 3
            assert [(await each.get("/v1/stats"))["views"] for each in (one, two, three)] == [120] * 3
