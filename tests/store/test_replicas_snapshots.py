"""What replicas start from, and what they leave in the broker."""

import asyncio
import json
from base64 import urlsafe_b64encode

import pytest
from nats.js.api import ObjectMeta
from support.cluster import erase, level, views
from support.servers import becomes, serving, until

from edgerec.store.shared import bucket, checkpointer, compaction, inventory, snapshot_store
from edgerec.store.shared.bucket import Bucket

FEW = {"defaults": {"max_readers": 10}}
NEWS, SPORT = {"publishers": ["news"]}, {"publishers": ["sport"]}


@pytest.fixture
def quick_audits(monkeypatch):
    monkeypatch.setattr(checkpointer, "AUDIT_SECONDS", 0.1)
    monkeypatch.setattr(checkpointer, "RETRY_SECONDS", 0.1)


async def fill(api, publisher="news", readers=100):
    await api.send(*({"article": "ab"[n % 2], "reader": f"reader-{n}", "publisher": publisher} for n in range(readers)))
    await api.call("POST", f"/v1/rules?publisher={publisher}", json={"kind": "block", "article": "a"})


async def holds(api, publisher="news"):
    """Views, readers, and the articles that are not blocked."""
    stats = await api.get("/v1/stats", publisher=publisher)
    return stats["views"], stats["readers"], await api.ask(publisher=publisher, strategy="newest")


WHOLE = (100, 100, ["b"])


async def damage(cluster, info, how="bit"):
    async with cluster.jetstream() as context:
        objects = await context.object_store("edgerec")
        if how == "chunks":
            await context.purge_stream("OBJ_edgerec", subject=f"$O.edgerec.C.{info.nuid}")
        else:
            data = bytearray((await objects.get(info.name)).data)
            data[-5] ^= 1
            await objects.put(info.name, bytes(data), ObjectMeta(description=info.description))


def subjects(cluster):
    """An object has two."""
    return cluster.stream("OBJ_edgerec")["state"]["num_subjects"]


async def test_a_clean_stop_loses_nothing_though_the_stream_expires(replica, cluster):
    one, two = await replica("one"), await replica("two")
    await fill(one)
    await one.ask()
    await asyncio.gather(one.stop(), two.stop())
    await cluster.purge()
    await damage(cluster, (await cluster.objects())[0])
    again = await replica("one")
    assert ((await again.get("/v1/stats"))["requests"], await holds(again)) == (1, WHOLE)


async def test_replicas_of_other_publishers_may_go_on_while_some_are_stopped(replica, cluster):
    news, sport = await replica("news", NEWS), await replica("sport", SPORT)
    await fill(news)
    await news.stop()
    await fill(sport, "sport")
    assert (await erase(sport, "reader-1", "sport"))[0] == 200
    await sport.send({"article": "b", "reader": "late", "publisher": "sport"})
    await sport.stop()
    await cluster.purge()
    assert await holds(await replica("news", NEWS)) == WHOLE
    assert await holds(await replica("sport", SPORT), "sport") == (101, 100, ["b"])


async def test_only_messages_that_two_snapshots_hold_expire(replica, cluster):
    brief = {"storage": {"journal_age": "0.5s"}}
    async with cluster.jetstream() as context:
        # As release 0.1.0 made it.
        await context.add_stream(name="edgerec", subjects=["edgerec.events"], description="0f" * 16, max_age=0.5)
    one = await replica("one")
    await fill(one)
    await one.crash()
    await asyncio.sleep(0.8)
    two = await replica("two", **brief)
    assert await holds(two) == WHOLE
    await until(lambda: not cluster.stream()["state"]["messages"])
    await two.crash()
    await damage(cluster, (await cluster.objects())[0])
    assert await holds(await replica("three")) == WHOLE


@pytest.mark.parametrize("how", ["bit", "chunks"])
async def test_right_after_an_erasure_a_damaged_snapshot_falls_back_whole_and_is_replaced(replica, cluster, how):
    one = await replica("one")
    await fill(one)
    assert (await erase(one, "reader-1"))[0] == 200
    await one.crash()
    newest, _ = await cluster.objects()
    await damage(cluster, newest, how)
    two = await replica("two")
    assert await holds(two) == (100, 99, ["b"])
    await until(lambda: two.service.log._checkpointer.saved > 0)
    names = [info.name for info in await cluster.objects()]
    assert (len(names), newest.name in names) == (2, False)


async def test_with_both_snapshots_damaged_it_folds_a_whole_log_and_otherwise_waits(replica, cluster):
    await fill(one := await replica("one"))
    await one.stop()
    for info in await cluster.objects():
        await damage(cluster, info)
    two = await replica("two")
    assert await holds(two) == WHOLE
    await two.stop()
    await cluster.purge()
    for info in await cluster.objects():
        await damage(cluster, info)
    status, reply = await (await replica("three", ready=False)).call("GET", "/readyz")
    assert (status, "sound snapshot" in reply["error"]) == (503, True)


@pytest.mark.parametrize("is_purged", [False, True])
async def test_a_run_under_other_settings_leaves_no_trace(replica, is_purged):
    one = await replica("one")
    await fill(one)
    if is_purged:
        await erase(one, "nobody")
    two = await replica("two", **FEW)
    await two.send({"article": "b", "reader": "new"})
    await two.stop()
    assert await holds(await replica("two")) == await holds(one) == (101, 101, ["b"])


async def test_new_settings_fold_the_log_again_if_it_is_whole(replica):
    await fill(one := await replica("one", **FEW))
    await one.stop()
    assert await holds(await replica("one")) == WHOLE


async def test_new_settings_take_over_the_fullest_state_if_the_log_is_not(replica, cluster):
    one, two = await replica("one"), await replica("two", **FEW)
    await fill(one)
    await one.stop()
    await two.stop()
    await cluster.purge()
    changed = {"defaults": {"half_life": "2h"}}
    both = await asyncio.gather(replica("one", **changed), replica("two", **changed))
    assert [await holds(api) for api in both] == [WHOLE] * 2


async def test_a_state_that_came_from_a_folder_outlives_new_settings(replica, tmp_path):
    async with serving(tmp_path / "one") as alone:
        await fill(alone)
    await (await replica("one")).stop()
    assert await holds(await replica("two", defaults={"half_life": "2h"})) == WHOLE


async def test_replicas_that_took_up_new_settings_at_different_messages_come_to_agree(
    replica, quick_audits, monkeypatch
):
    async def idle(self):
        await resume.wait()
        await run(self)

    old = await replica("old")
    await fill(old)
    await erase(old, "nobody")
    resume, run, changed = asyncio.Event(), checkpointer.Checkpointer.run, {"defaults": {"max_readers": 110}}
    monkeypatch.setattr(checkpointer.Checkpointer, "run", idle)
    monkeypatch.setattr(inventory, "SHORT_REPLAY_BYTES", 0)
    first = await replica("first", **changed)
    await old.send(*({"article": "b", "reader": f"late-{n}"} for n in range(50)))
    await old.stop()
    second = await replica("second", **changed)
    assert [(await holds(api))[1] for api in (first, second)] == [110, 150]
    resume.set()
    await until(lambda: second.service.log.is_ready and len(second.service.engine.publisher("news").readers) == 110)
    await level(first, second)
    assert first.service.engine.dump() == second.service.engine.dump()


@pytest.mark.parametrize("log", [{"publishers": ["news", "sport", "tech"]}, {}])
async def test_publishers_can_be_added_and_put_together(replica, log):
    news, sport = await replica("news", NEWS), await replica("sport", SPORT)
    await fill(news)
    await erase(news, "nobody")
    await fill(sport, "sport")
    await news.stop()
    await sport.crash()
    both = await replica("news", log)
    await fill(both, "tech")
    assert [await holds(both, name) for name in ("news", "sport", "tech")] == [WHOLE] * 3


async def test_an_erasure_reaches_the_snapshots_of_replicas_that_are_gone(replica, cluster):
    every = await replica("every")
    await fill(every)
    await fill(every, "sport")
    await every.send({"article": "b", "reader": "ann-4f9c"})
    await every.stop()
    news = await replica("news", NEWS)
    assert (await erase(news, "ann-4f9c"))[0] == 200
    assert not cluster.files_with(b"ann-4f9c")
    every = await replica("every")
    assert [await holds(every, name) for name in ("news", "sport")] == [(101, 100, ["b"]), WHOLE]


async def test_an_erasure_is_not_claimed_while_a_crashed_replica_needs_the_log(replica, quick_audits):
    news, sport = await replica("news", NEWS), await replica("sport", SPORT)
    await fill(sport, "sport")
    await sport.crash()
    await fill(news)
    status, reply = await erase(news, "reader-1")
    assert (status, "start one" in reply["error"]) == (503, True)
    assert await holds(await replica("sport", SPORT), "sport") == WHOLE
    await until(lambda: not news.service.log.problems())
    assert (await erase(news, "reader-1"))[0] == 200


async def test_an_erased_reader_is_in_no_file_of_the_broker_or_of_a_replica(replica, cluster, tmp_path):
    async with serving(tmp_path / "one") as alone:
        await alone.send({"article": "b", "reader": "ann-4f9c"})
    one = await replica("one", storage={"snapshot_every": "0.1s"})
    for _ in range(3):
        taken = one.service.log.snapshots
        await one.send({"article": "b", "reader": "ann-4f9c"})
        await until(lambda taken=taken: one.service.log.snapshots > taken)
    # Later messages keep the stream's file.
    erased = asyncio.create_task(erase(one, "ann-4f9c"))
    while not erased.done():
        await one.send({"article": "b"})
    assert (await erased)[1]["off_disk"]
    assert not cluster.files_with(b"ann-4f9c")
    assert not [path for path in (tmp_path / "one").rglob("*") if path.is_file() and path.parent.name != "one"]
    expected = await views(one)
    await one.crash()
    cluster.kill()
    cluster.start()
    assert await views(await replica("one")) == expected


@pytest.fixture
def held_upload(monkeypatch):
    """`hold(api, chunks)` stops that replica's next upload after so many chunks, or with None before its entry."""
    monkeypatch.setattr(bucket, "CHUNK_BYTES", 4096)

    async def hold(api, chunks):
        context, is_held, resume, sent = api.service.log._broker.patient, asyncio.Event(), asyncio.Event(), []
        publish = context.publish

        async def slowly(subject, payload, **options):
            if not is_held.is_set() and (len(sent) == chunks or ".M." in subject):
                is_held.set()
                await resume.wait()
            sent.append(subject)
            return await publish(subject, payload, **options)

        monkeypatch.setattr(context, "publish", slowly)
        await api.send({"article": "b", "reader": "ann-4f9c"})
        await is_held.wait()
        return resume

    return hold


@pytest.mark.parametrize("chunks", [0, 2, None])
async def test_an_upload_that_was_under_way_cannot_bring_an_erased_reader_back(
    replica, cluster, held_upload, monkeypatch, chunks
):
    monkeypatch.setattr(checkpointer, "PEER_SECONDS", 0)
    one, two = await replica("one"), await replica("two", storage={"snapshot_every": "0.1s"})
    await until(lambda: two.service.log._checkpointer.saved >= 0)
    resume = await held_upload(two, chunks)
    assert (await erase(one, "ann-4f9c"))[1]["off_disk"]
    assert not cluster.files_with(b"ann-4f9c")
    # So that nothing removes what the upload goes on to store.
    monkeypatch.setattr(Bucket, "remove_chunks", lambda *_: asyncio.sleep(0))
    resume.set()
    await until(lambda: two.service.log._checkpointer.failure or two.service.log._checkpointer.saved > 1)
    assert not cluster.files_with(b"ann-4f9c")


async def test_a_stop_during_an_upload_ends_and_leaves_no_chunks(replica, cluster, held_upload):
    one = await replica("one", storage={"snapshot_every": "0.1s"})
    await until(lambda: one.service.log._checkpointer.saved >= 0)
    await held_upload(one, 2)
    await asyncio.wait_for(one.stop(), 20)
    assert (len(await cluster.objects()), subjects(cluster)) == (2, 4)


async def test_a_stop_during_a_removal_leaves_no_chunks(replica, cluster, monkeypatch):
    async def never_the_first_time(self, nuid):
        if not is_held.is_set():
            is_held.set()
            await asyncio.Event().wait()
        await remove_chunks(self, nuid)

    is_held, remove_chunks = asyncio.Event(), Bucket.remove_chunks
    monkeypatch.setattr(Bucket, "remove_chunks", never_the_first_time)
    one = await replica("one", storage={"snapshot_every": "0.1s"})
    await one.send({"article": "a"})
    await is_held.wait()
    await one.stop()
    assert subjects(cluster) == 4


async def test_the_chunks_of_a_crashed_upload_are_removed(replica, cluster, quick_audits, monkeypatch):
    one = await replica("one")
    await one.send({"article": "a"})
    async with cluster.jetstream() as context:
        await context.publish("$O.edgerec.C.OfTheRelease", b"ann-4f9c")
        await erase(one, "ann-4f9c")
        assert (subjects(cluster), cluster.files_with(b"ann-4f9c")) == (4, [])
        monkeypatch.setattr(compaction, "ABANDONED_SECONDS", 0.2)
        await context.publish("$O.edgerec.C.9-00000000", b"state")
    await until(lambda: subjects(cluster) == 4)


async def test_snapshots_that_come_and_go_leave_nothing(replica, cluster):
    one = await replica("one", storage={"snapshot_every": "0.01s"})
    while one.service.log.snapshots < 8:
        await one.send({"article": "a"})
    await one.stop()
    assert subjects(cluster) == 4


@pytest.mark.parametrize("are_older", [True, False])
async def test_tombstones_are_cleared(replica, cluster, are_older):
    await fill(one := await replica("one"))
    if not are_older:
        await one.stop()
    async with cluster.jetstream() as context:
        for number in range(300):
            subject = f"$O.edgerec.M.{urlsafe_b64encode(b'%d' % number).decode()}"
            await context.publish(subject, json.dumps({"name": str(number), "nuid": "x", "deleted": True}).encode())
    await one.stop()
    await cluster.purge()
    two = await replica("two")
    await becomes(lambda: holds(two), WHOLE)
    assert subjects(cluster) == 4


async def test_a_state_larger_than_expected_is_stored_whole(replica, cluster, monkeypatch):
    monkeypatch.setattr(snapshot_store, "FIRST_ROOM_BYTES", 10)
    await fill(one := await replica("one"))
    await one.stop()
    await cluster.purge()
    assert await holds(await replica("two")) == WHOLE
