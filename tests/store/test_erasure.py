"""An erased reader is nowhere, and does not come back."""

import asyncio
import secrets

import pytest
from support.faults import bytes_in
from support.memory import holders_of
from support.page_routes import ORIGIN, browsing
from support.servers import serving, until

from edgerec.domain.clock import wall_time
from edgerec.domain.events import Erasure, ServedCounts, reader_hash
from edgerec.domain.settings import StorageSettings
from edgerec.engine import Engine
from edgerec.store.journal import Journal
from edgerec.store.recorder import Recorder
from edgerec.store.segments import list_segments

EXPERIMENT = {"test": {"arms": {"a": {}, "b": {}}}}


async def erase(api, reader):
    status, reply = await api.call("DELETE", f"/v1/readers/{reader}?publisher=news&wait=true")
    assert (status, reply["off_disk"]) == (200, True)


async def test_every_kind_of_state_is_exported_and_then_holds_no_trace(tmp_path):
    mark = secrets.token_hex(12)
    guest, member = f"guest{mark}", f"member{mark}"
    feeds = [{"publisher": "news", "url": f"{ORIGIN}/feed.xml"}]
    async with browsing(tmp_path, experiments=EXPERIMENT, feeds=feeds) as pages:
        api = pages.api
        await api.send({"article": "a00", "reader": guest, "event_id": f"by-{guest}", "referrer": f"//{guest}.example"})
        await pages.send("merge", reader=member, alias=guest)
        box = await pages.box(reader=guest, widget="box")
        about, ids = {"reader": guest, "request_id": box["request_id"]}, [each["id"] for each in box["articles"]]
        await pages.send("shown", articles=ids, **about)
        await pages.send("click", article=ids[0], **about)
        await pages.send("interest", tag="golf", reader=member)
        await pages.send("view", article="breaking", reader=guest)
        held = await api.get(f"/v1/readers/{guest}")
        assert [name for name, part in held.items() if not part] == ["earlier_referrer"]
        assert {each["id"] for each in held["awaited"]} == {ids[0], "breaking"}
        assert len(holders_of(mark, api.service)) > 4
        await erase(api, guest)
        assert holders_of(mark, api.service) == []
        await api.send({"type": "article", "article": "breaking"})
        await until(lambda: api.service.engine.publisher("news").totals.counts["views"] == 2)
        assert mark.encode() not in bytes_in(tmp_path) + api.service.engine.dump()


async def test_a_retry_or_an_earlier_event_counts_with_no_reader_and_a_later_one_is_new(tmp_path):
    batch = [{"article": "a", "reader": "ann-4f9c", "event_id": "ann-4f9c/1"}]
    earlier = {"article": "b", "reader": "ann-4f9c", "time": wall_time()}
    async with serving(tmp_path) as api:
        await api.send(*batch, {"type": "article", "article": "a", "time": wall_time() + 240_000})
        await erase(api, "ann-4f9c")
    async with serving(tmp_path) as api:
        await api.send(*batch, earlier)
        assert b"ann-4f9c" not in bytes_in(tmp_path) + api.service.engine.dump()
        await api.send({"article": "c", "reader": "ann-4f9c"})
        assert [view["id"] for view in (await api.get("/v1/readers/ann-4f9c"))["views"]] == ["c"]
        assert (await api.get("/v1/stats"))["views"] == 3


def test_an_erasure_reaches_what_a_leap_has_put_aside(site):
    site.view("a", reader="ann-4f9c", times=2)
    site.now += 3 * 3_600_000
    site.view("b", reader="ann-4f9c")
    site.send(ServedCounts, in_arms=[("test~a~f0", "ann-4f9c", None, site.now)])
    site.send(Erasure, hash=reader_hash("news", "ann-4f9c"))
    assert (bool(site.state.leaps.pending), b"ann-4f9c" in site.engine.dump()) == (True, False)


def test_what_was_on_its_way_during_an_erasure_is_scrubbed_again(site):
    site.view("a", reader="ann-4f9c")
    site.send(Erasure, hash=reader_hash("news", "ann-4f9c"), time=site.now + 5)
    site.view("b", reader="ann-4f9c")
    site.send(ServedCounts, in_arms=[("test~a~f0", "ann-4f9c", None, site.now)], time=site.now + 9)
    assert (b"ann-4f9c" in site.engine.dump(), site.state.registry.erased) == (False, 3)


@pytest.mark.parametrize("which", [0, 1])
async def test_after_an_erasure_either_snapshot_may_be_damaged_and_the_journal_expires(tmp_path, which):
    async with serving(tmp_path, storage={"journal_age": "0.01s"}) as api:
        await api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "a"})
        for reader in "xyz":
            await api.send({"article": "a", "reader": reader}, {"article": "b"})
            await erase(api, reader)
    assert len(list_segments(tmp_path / "journal")) == 1
    damaged = sorted(tmp_path.glob("snapshots/*"))[which]
    damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
    async with serving(tmp_path) as api:
        assert (await api.ask(), (await api.get("/v1/stats"))["views"]) == (["b"], 6)


async def test_an_erasure_is_true_after_earlier_ones_were_lost(tmp_path):
    async with serving(tmp_path) as api:
        await api.send({"article": "a", "reader": "bob"})
        await erase(api, "bob")
    for path in (*tmp_path.glob("snapshots/*"), *tmp_path.glob("journal/0*")):
        path.unlink()
    async with serving(tmp_path) as api:
        await api.send({"article": "a", "reader": "ann-4f9c"})
        await erase(api, "ann-4f9c")
        assert b"ann-4f9c" not in bytes_in(tmp_path)


@pytest.mark.parametrize("rounds", range(8))
async def test_a_scrub_that_begins_during_a_stop_does_not_hang(tmp_path, rounds):
    recorder = Recorder(Engine(), Journal(tmp_path, 0, StorageSettings()))
    closing = asyncio.create_task(recorder.close())
    for _ in range(rounds):
        await asyncio.sleep(0)
    assert await asyncio.wait_for(recorder.seal(), 10) == 0
    await closing


async def test_more_erasures_than_are_remembered_all_reach_the_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("edgerec.readers.registry.ERASURES_REMEMBERED", 6)
    monkeypatch.setattr("edgerec.store.local.MOST_UNSCRUBBED", 3)
    readers = [f"ann-4f9c-{number}" for number in range(12)]
    async with serving(tmp_path) as api:
        await api.send(*({"article": "a", "reader": reader} for reader in readers))
        for reader in readers[:-1]:
            assert (await api.call("DELETE", f"/v1/readers/{reader}?publisher=news"))[0] == 200
        await erase(api, readers[-1])
        assert b"ann-4f9c" not in bytes_in(tmp_path)
