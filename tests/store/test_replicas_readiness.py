"""A replica that is ready is current."""

import asyncio
from time import monotonic

import msgspec
import pytest
from nats.js import api
from support.cluster import cable, erase, level, replicas, views
from support.servers import until

from edgerec.domain.clock import wall_time
from edgerec.domain.events import ServedCounts
from edgerec.domain.settings import Config
from edgerec.store.shared import freshness, peers
from edgerec.store.shared.broker import seconds_since_quorum
from edgerec.store.shared.peers import News, Peers


@pytest.fixture
def short_lease(monkeypatch):
    assert freshness.LEASE_SECONDS < peers.SILENT_AFTER_SECONDS <= 5
    monkeypatch.setattr(freshness, "LEASE_SECONDS", 1.2)
    monkeypatch.setattr(peers, "SILENT_AFTER_SECONDS", 1.8)


async def statuses(api):
    paths = ("/readyz", "/v1/recommend?publisher=news", "/v1/readers/ann?publisher=news")
    return [(await api.call("GET", path))[0] for path in paths]


async def block_and_erase(api):
    await api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "a"})
    assert (await erase(api, "ann"))[1]["off_disk"]


async def test_one_that_is_cut_off_serves_nothing_until_it_has_caught_up(cluster, tmp_path, short_lease):
    async with cable(cluster) as (url, is_whole), replicas(cluster, tmp_path) as replica:
        one, two = await replica("one"), await replica("two", {"url": url})
        await one.send({"article": "a", "reader": "ann"}, {"article": "b"})
        await level(one, two)
        is_whole.clear()
        await block_and_erase(one)
        assert await statuses(two) == [503] * 3
        assert (await two.get("/healthz"))["status"] == "degraded"
        is_whole.set()
        await until(lambda: two.service.log.is_ready)
        assert (await statuses(two), await two.ask(strategy="newest")) == ([200, 200, 404], ["b"])


async def test_one_that_is_behind_serves_nothing_until_it_has_caught_up(replica, short_lease):
    one, two = await replica("one"), await replica("two")
    await one.send({"article": "a", "reader": "ann"}, {"article": "b"})
    await level(one, two)
    async with two.service.log._follower.applying:
        await block_and_erase(one)
        assert await statuses(two) == [503] * 3
    await until(lambda: two.service.log.is_ready)
    assert (await statuses(two), await two.ask(strategy="newest")) == ([200, 200, 404], ["b"])


async def test_with_no_leader_it_stays_ready_only_while_it_hears_every_replica(replica, short_lease, monkeypatch):
    async def no_leader():
        raise TimeoutError

    one, two = await replica("one"), await replica("two")
    await one.send({"article": "a"})
    monkeypatch.setattr(one.service.log._broker, "extent", no_leader)
    monkeypatch.setattr(freshness, "LEASE_SECONDS", 2)
    await asyncio.sleep(2.2)
    assert await one.ask() == ["a"]
    # As on the far side of a partition.
    monkeypatch.setattr(two.service.log._broker, "announce", lambda news: asyncio.sleep(0))
    started = monotonic()
    await until(lambda: not one.service.log.is_ready)
    assert monotonic() - started < freshness.ELECTION_SECONDS / 2


def test_a_replica_that_said_goodbye_is_not_waited_for():
    ours = Peers(Config())
    ours.hear(News(0, "other", {"": "digest"}, saved=0))
    assert not ours.have_saved(1, 0)
    ours.hear(News(0, "other", {"": "digest"}, is_leaving=True))
    assert ours.have_saved(1, 0)


@pytest.mark.parametrize(
    ("leader", "silences", "expected"),
    [("a", [0.2, 9], 0.2), ("a", [7, 9], 7), ("a", [0, 9], 9), ("", [0.2, 0.2], float("inf")), ("a", [9, 1, 6, 8], 6)],
)
def test_a_leader_is_believed_as_of_when_it_last_heard_a_majority(leader, silences, expected):
    copies = [api.PeerInfo(active=int(seconds * 1e9)) for seconds in silences]
    config, cluster = api.StreamConfig(num_replicas=len(copies) + 1), api.ClusterInfo(leader=leader, replicas=copies)
    assert seconds_since_quorum(api.StreamInfo(config, None, cluster=cluster)) == expected


async def test_it_connects_again_after_the_client_has_given_up(replica):
    one = await replica("one")
    await one.service.log._broker._client.close()
    await until(lambda: one.service.log._broker.is_connected)
    await one.send({"article": "a"})
    assert await views(one) == 1


async def test_a_stream_that_was_replaced_is_not_followed(replica, cluster):
    one = await replica("one")
    async with cluster.jetstream() as context:
        await context.delete_stream("edgerec")
        await context.add_stream(name="edgerec", subjects=["edgerec.events"])
    await until(lambda: not one.service.log.is_ready)
    assert "replaced" in (await one.call("GET", "/readyz"))[1]["error"]


def test_an_erasure_waits_for_a_replica_that_may_have_become_ready_since_it_greeted():
    ours, other = Peers(Config()), Peers(Config())
    ours.hear(msgspec.json.decode(other.greeting(6, saved=None), type=News))
    now, long_ago = monotonic(), monotonic() - peers.SILENT_AFTER_SECONDS - 1
    assert [ours.have_saved(7, now), ours.have_saved(6, now), ours.have_saved(7, long_ago)] == [False, True, True]


async def test_export_and_erasure_reach_a_replicas_own_answers(replica, tmp_path):
    experiments = {"test": {"arms": {"a": {}, "b": {}}}}
    one, two = await replica("one", experiments=experiments), await replica("two", experiments=experiments)
    await one.send({"article": "a"}, {"type": "merge", "reader": "ann-4f9c", "alias": "guest-4f9c"})
    await level(one, two)
    await two.ask(reader="guest-4f9c")
    assert [each["articles"] for each in (await two.get("/v1/readers/ann-4f9c"))["lists_served"]] == [["a"]]
    asked_at = wall_time()
    await two.ask(reader="guest-4f9c")
    assert (await erase(one, "ann-4f9c"))[1]["off_disk"]
    # Counts that were on their way at that moment.
    late = ServedCounts(publisher="news", time=wall_time(), in_arms=[("test~a~f0", "guest-4f9c", None, asked_at)])
    await two.service.log.record([late], 0)
    await level(one, two)
    assert await one.service.log.scrubbed() is None
    for each in (one, two):
        assert (await each.call("GET", "/v1/readers/guest-4f9c?publisher=news"))[0] == 404
        assert b"-4f9c" not in each.service.engine.dump()
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"-4f9c" in path.read_bytes()]


async def test_one_whose_clock_is_refuted_is_not_ready_and_costs_the_others_nothing(replica, monkeypatch):
    one, two = await replica("one"), await replica("two")
    await one.send({"article": "a", "reader": "ann"}, {"article": "b"})
    await one.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "b", "end": "7d"})
    await level(one, two)
    monkeypatch.setattr(two.service.timekeeper, "now", lambda: wall_time() + 30 * 86_400_000)
    await until(lambda: two.service.timekeeper.is_refuted)
    assert (await statuses(two), await statuses(one), await one.ask()) == ([503] * 3, [200] * 3, ["a"])
    monkeypatch.undo()
    await until(lambda: two.service.is_ready)
