"""Replicas on real NATS servers."""

import asyncio
import random
import shutil
import subprocess
import tomllib

import nats
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from nats.js.api import ObjectMeta
from support.cluster import Cluster, level, views
from support.failover import run_failover
from support.kit import FOLDERS, T0
from support.messages import RSS, message, recommended
from support.needs import need
from support.news_site import news_site
from support.servers import becomes, serving, until

from edgerec.domain.errors import UserError
from edgerec.domain.events import View
from edgerec.engine import FORMAT, Engine
from edgerec.formats.config import load_config
from edgerec.store.shared import broker as brokers
from edgerec.store.shared import freshness, writer
from edgerec.store.snapshots import list_snapshots


async def test_events_rules_and_credit_reach_every_replica(replica, cluster):
    one, two = await replica("one"), await replica("two")
    await one.send({"article": "a", "event_id": "1"}, {"article": "b"})
    await two.send({"article": "a", "event_id": "1"})
    await one.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "b"})
    await level(one, two)
    answer = await two.get("/v1/recommend", strategy="newest")
    assert ([article["id"] for article in answer["articles"]], await views(two)) == (["a"], 2)
    await one.send({"type": "click", "article": "a", "request_id": answer["request_id"]})
    await level(one, two)
    assert await one.get("/v1/contest") == await two.get("/v1/contest")
    assert [(row["strategy"], row["ctr"]) for row in (await one.get("/v1/contest"))["strategies"]] == [("newest", 1)]
    assert cluster.stream()["config"]["num_replicas"] == 1


async def test_lookups_put_only_counts_in_the_log(replica):
    one = await replica("one")
    await one.send({"article": "a"})
    for reader in range(200):
        await one.ask(reader=reader)
    assert (await one.get("/v1/stats"))["requests"] == 200
    assert one.service.log.position < 20


async def test_an_orp_click_counts_once_for_the_replicas_that_served_it(replica):
    one, two, three = [await replica(name) for name in ("one", "two", "three")]
    await one.send({"publisher": 1677, "article": 11})
    await level(one, two)
    assert await recommended(one, team=43) == await recommended(two, team=43) == [11]
    await three.orp("event_notification", message(type="click", recs=[11], team=43))
    for _ in range(2):
        await level(one, two, three)
    contest = await three.get("/v1/contest", publisher=1677)
    assert (contest["requests"], contest["clicks"], contest["strategies"][0]["clicks"]) == (2, 1, 1)
    assert sum(team["clicks"] for team in contest["teams"]) == 1


async def test_a_lost_acknowledgement_is_retried_and_counts_once(replica, monkeypatch):
    one, append, calls = await replica("one"), brokers.Broker.append, []

    async def losing_the_first(self, batch, batch_id):
        calls.append(await append(self, batch, batch_id))
        if len(calls) == 1:
            raise TimeoutError
        return calls[-1]

    monkeypatch.setattr(brokers.Broker, "append", losing_the_first)
    await one.send({"article": "a"})
    assert (calls, await views(one)) == ([1, 1], 1)


async def test_what_one_replica_reads_from_the_site_holds_on_the_other(replica):
    async with news_site() as site:
        one, two = [await replica(name, publishers=site.config()) for name in ("one", "two")]
        for number in range(3):
            site.publish(f"/{number}")
            await site.view(one, f"/{number}", 3 - number)
            await site.view(two, f"/{number}", 3 - number)
        await becomes(lambda: views(two), 12)
        site.pages["/zero"] = site.pages["/0"].replace(f"{site.origin}/0", f"{site.origin}/zero")
        site.redirect("/0", "/zero")
        del site.pages["/1"]
        await becomes(lambda: site.box(one), ["/zero", "/2"])
        site.outage = 500, {}
        await becomes(lambda: site.box(two), ["/zero", "/2"])
        assert (await two.get("/v1/stats"))["articles"] == 3


async def test_a_batch_larger_than_a_message_is_split(replica):
    one = await replica("one")
    await one.send(*({"type": "article", "article": number, "url": "x" * 2000} for number in range(1500)))
    assert (await one.get("/v1/stats"))["articles"] == 1500


async def test_with_the_broker_away_lookups_go_on_and_it_heals(replica, cluster, monkeypatch):
    monkeypatch.setattr(writer, "RETRY_SECONDS", 0.3)
    one = await replica("one")
    await one.send({"article": "a"})
    cluster.kill()
    await until(lambda: "away" in "".join(one.service.log.problems()))
    assert ((await one.post({"article": "b"}))[0], one.headers["Retry-After"]) == (503, "2")
    assert (await one.ask(), (await one.get("/readyz"))["status"]) == (["a"], "ready")
    cluster.start()
    await until(lambda: not one.service.log.problems())
    await one.send({"article": "b"})
    await until(lambda: one.service.engine.publisher("news").totals.counts["requests"] == 1)
    assert await views(one) == 2


async def test_a_new_replica_starts_from_a_snapshot(replica, cluster):
    one = await replica("one", storage={"snapshot_every": "0.2s"})
    await one.send({"article": "a"}, {"article": "b"})
    taken = one.service.log.snapshots
    await until(lambda: one.service.log.snapshots > taken)
    await one.stop()
    await cluster.purge()
    assert await views(await replica("two")) == 2


async def test_a_log_that_no_longer_reaches_the_snapshot_is_not_skipped(replica, cluster):
    one = await replica("one")
    await until(lambda: one.service.log.snapshots)
    await one.send({"article": "a"})
    await cluster.purge()
    await one.send({"article": "b"})
    two = await replica("two", ready=False)
    await until(two.service.log.problems)
    status, reply = await two.call("GET", "/readyz")
    assert (status, "no longer reaches back" in reply["error"]) == (503, True)
    assert (await two.call("GET", "/v1/recommend?publisher=news"))[0] == 503


async def test_subsets_and_differing_settings(replica):
    news, sport = [await replica(name, {"publishers": [name]}, defaults={"team": name}) for name in ("news", "sport")]
    await news.send({"article": "a"})
    await sport.send({"article": "b", "publisher": "sport"})
    await level(news, sport)
    assert (list(news.service.engine.publishers), (await sport.post({"article": "a"}))[0]) == (["news"], 421)
    assert (await sport.call("GET", "/v1/recommend?publisher=news"))[0] == 421
    assert (await sport.call("DELETE", "/v1/readers/ann?publisher=news"))[0] == 421
    assert not news.service.log.problems()
    await replica("other", {"publishers": ["news"]}, defaults={"half_life": "2h"})
    await until(lambda: "other engine settings" in "".join(news.service.log.problems()))


async def test_erasure_reaches_every_replica_the_stream_and_the_snapshots(replica, cluster, tmp_path):
    quick = {"storage": {"snapshot_every": "0.2s"}}
    two, one = await replica("two", {"publishers": ["other"]}), await replica("one", **quick)
    await one.send({"article": "a", "reader": "ann-4f9c"}, {"article": "a", "reader": "bob"})
    taken = one.service.log.snapshots
    await until(lambda: one.service.log.snapshots > taken and two.service.log.snapshots)
    assert (await one.call("DELETE", "/v1/readers/ann-4f9c?publisher=news&wait=true"))[0] == 200
    three = await replica("three")
    assert (await views(three), list(three.service.engine.publisher("news").readers.numbers)) == (2, ["bob"])
    async with await nats.connect(cluster.url) as client:
        bucket = await client.jetstream().object_store("edgerec")
        await one.stop()
        for info in await bucket.list(ignore_deletes=True):
            assert b"ann-4f9c" not in (await bucket.get(info.name)).data
    assert cluster.stream()["state"]["messages"] == 0


async def test_a_new_publisher_can_start_after_an_erasure_has_purged_the_log(replica):
    news = await replica("news", {"publishers": ["news"]})
    await news.send({"article": "a", "reader": "ann"})
    assert (await news.call("DELETE", "/v1/readers/ann?publisher=news&wait=true"))[0] == 200
    sport = await replica("sport", {"publishers": ["sport"]})
    await sport.send({"article": "b", "publisher": "sport"})
    assert await views(sport, "sport") == 1


async def test_a_replica_that_slept_through_an_erasure_does_not_bring_the_reader_back(replica, monkeypatch):
    monkeypatch.setattr(freshness, "LEASE_SECONDS", 1.5)
    test = {"experiments": {"test": {"arms": {"a": {}, "b": {}}}}}
    one, two = await replica("one", **test), await replica("two", **test)
    await one.send({"article": "a"})
    await level(one, two)
    async with two.service.log._follower.applying, two.service.log._sharing:
        await two.ask(reader="ann")
        await one.send({"article": "b"})
        assert (await one.call("DELETE", "/v1/readers/ann?publisher=news&wait=true"))[0] == 200
    await until(lambda: one.service.engine.publisher("news").totals.counts["requests"] == 1)
    assert (await one.call("GET", "/v1/readers/ann?publisher=news"))[0] == 404


async def test_a_feed_that_two_replicas_poll_adds_each_article_once(replica):
    async def feed(request):
        return web.Response(body=RSS)

    app = web.Application()
    app.router.add_get("/rss", feed)
    async with TestServer(app, host="127.0.0.1") as site:
        both = [await replica(name, feeds=[{"publisher": "news", "url": str(site.make_url("/rss"))}]) for name in "ab"]
        await until(lambda: all(api.service.feeds[0].entries for api in both))
    await level(*both)
    assert [(await api.get("/v1/stats"))["article_updates"] for api in both] == [1, 1]


async def test_a_lone_servers_folder_moves_to_an_empty_log_and_never_silently_to_a_used_one(replica, tmp_path):
    for name in ("one", "late"):
        async with serving(tmp_path / name) as alone:
            await alone.send({"article": "a"})
    await (await replica("one")).stop()
    assert [await views(await replica(name)) for name in ("one", "two")] == [1, 1]
    with pytest.raises(UserError, match="empty --data-dir"):
        await replica("late")


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
async def test_a_shared_snapshot_of_each_format_opens_whole(cluster, tmp_path, version):
    folder = FOLDERS / f"format-{version}-full"
    [snapshot] = list_snapshots(folder / "snapshots")
    expected = Engine(load_config(folder / "config.toml"))
    expected.load(*snapshot.read())
    # As the first replica of that release stored it.
    stored = snapshot.path.read_bytes().replace(b" %d " % snapshot.position, b" 0 ", 1)
    config = tomllib.loads((folder / "config.toml").read_text()) | {"log": {"url": cluster.url}}
    async with serving(tmp_path / "first", **config) as first:
        await until(lambda: first.service.log.is_ready)
    await cluster.purge("OBJ_edgerec")
    client = await nats.connect(cluster.url)
    bucket = await client.jetstream().object_store("edgerec")
    description = '{"position":0,"name":"0-ffffffff","publishers":[],"last_erasure":0}'
    await bucket.put("0-ffffffff", stored, ObjectMeta(description=description))
    await client.close()
    async with serving(tmp_path / "second", **config) as second:
        await until(lambda: second.service.log.is_ready)
        assert second.service.engine.dump() == expected.dump()
        assert await views(second) == expected.publisher("news").totals.counts["views"] > 0


async def test_a_password_and_tls(tmp_path):
    need(shutil.which("openssl"), "openssl")
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    subject = ("-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1")
    command = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-keyout",
        key,
        "-out",
        certificate,
        *subject,
    ]
    subprocess.run(command, check=True, capture_output=True)
    settings = f'tls {{ cert_file: "{certificate}", key_file: "{key}" }}\nauthorization {{ user: ed, password: right }}'
    with Cluster(tmp_path, settings=settings) as cluster:

        def log(password, **tls):
            return {"url": cluster.url.replace("nats://", f"tls://ed:{password}@"), **tls}

        for wrong, cause in ((log("guess", tls_ca=str(certificate)), "Authorization"), (log("right"), "certificate")):
            with pytest.raises(UserError, match=cause) as refusal:
                await serving(tmp_path / "data", log=wrong).__aenter__()
            assert "ed:" not in str(refusal.value).replace("failed:", "")
        async with serving(tmp_path / "data", log=log("right", tls_ca=str(certificate))) as api:
            await until(lambda: api.service.log.is_ready)
            await api.send({"article": "a"})


async def test_killing_a_replica_and_then_the_leader_loses_and_doubles_nothing():
    rng = random.Random(0)
    views = [
        View(publisher="news", time=T0 + number * 500, reader=str(rng.randrange(300)), article=str(rng.randrange(50)))
        for number in range(3000)
    ]
    _, lags, _ = await asyncio.to_thread(run_failover, views, size=100)
    assert len(lags) == 10
