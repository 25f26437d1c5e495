"""A removed publisher is nowhere, and the others are as they were."""

import asyncio
import gc
import os
import pty
import secrets
import shutil
import subprocess
import weakref
from itertools import count
from pathlib import Path
from unittest import mock

from support.cluster import cable, erase, level, views
from support.faults import bytes_in
from support.memory import holders_of, state_of
from support.page_routes import ORIGIN, browsing
from support.servers import EDGEREC, edgerec, serving, until

from edgerec.domain.events import PublisherRemoval, ServedCounts, Tick, View
from edgerec.engine import Engine
from edgerec.store.checkpoint import checkpoint
from edgerec.store.folder import DataFolder
from edgerec.store.journal import Journal
from edgerec.store.recovery import recover
from edgerec.store.segments import encode_lines

MARK = secrets.token_hex(12)
EXPERIMENT = {"test": {"arms": {"a": {}, "b": {}}}}


async def fill(api):
    """All that `news` sends has the mark."""
    article = f"{ORIGIN}/{MARK}"
    await api.send(
        {"type": "article", "article": article, "title": f"Title {MARK}", "tags": [MARK], "category": MARK},
        {"article": article, "reader": f"r{MARK}", "referrer": f"//{MARK}.example", "event_id": MARK, "device": MARK},
        {"publisher": "other", "article": "news", "reader": "ann"},
        {"publisher": "other", "article": "b", "reader": "ann", "vector": {"publisher": 1}},
    )
    await api.ask(reader=f"s{MARK}", widget=MARK)
    assert (await api.call("POST", "/v1/rules?publisher=news", json={"kind": "pin", "article": article}))[0] == 200


async def remove(api, name="news"):
    status, reply = await api.call("DELETE", f"/v1/publishers/{name}")
    assert (status, reply.get("removed")) == (200, True), reply
    return reply


def part(engine):
    return state_of(engine)["other"]


async def test_it_leaves_memory_and_the_disk_and_lookups_do_not_bring_it_back(tmp_path):
    feeds = [{"publisher": "news", "url": f"{ORIGIN}/feed.xml"}]
    async with browsing(tmp_path, experiments=EXPERIMENT, feeds=feeds) as pages:
        api, engine = pages.api, pages.api.service.engine
        await fill(api)
        await pages.send("view", article=f"waiting-{MARK}", reader=f"t{MARK}")
        await pages.send("view", article="a01", reader=f"t{MARK}")
        api.service.weights.save()
        other, state = part(engine), weakref.ref(engine.publishers["news"])
        # A server freezes its heap, so nothing may wait for the collector.
        gc.disable()
        try:
            reply = await remove(api)
            assert state() is None
        finally:
            gc.enable()
        assert reply["named_by"] == ["[publishers.news]", "[[feeds]]"]
        assert await api.ask(reader=f"s{MARK}") == []
        await api.service.log.catch_up()
        assert (holders_of(MARK, api.service), list(engine.publishers), part(engine)) == ([], ["other"], other)
        assert MARK.encode() not in bytes_in(tmp_path) + engine.dump()
        assert bytes_in(tmp_path).count(b'"publisher":"other"') == 2
        assert b"news" not in (tmp_path / "address-balance").read_bytes()
        await remove(api)
    async with serving(tmp_path, experiments=EXPERIMENT) as api:
        assert (list(api.service.engine.publishers), part(api.service.engine)) == (["other"], other)


async def test_an_event_starts_it_anew_and_its_erasures_count_from_zero(tmp_path):
    async with serving(tmp_path) as api:
        for _ in range(2):
            await api.send({"article": "a", "reader": MARK}, {"article": "a"})
            assert (await erase(api, MARK))[0] == 200
            assert (await views(api), MARK.encode() in bytes_in(tmp_path)) == (2, False)
            await remove(api)
        await api.send({"article": "b"})
    async with serving(tmp_path) as api:
        assert await api.ask() == ["b"]
        assert bytes_in(tmp_path).count(b'"type":"view"') == 1


async def test_a_kill_at_any_step_is_made_good_at_the_next_start(tmp_path):
    def view(publisher, article):
        return View(publisher=publisher, time=10**12, article=article, reader=article)

    late = ServedCounts(publisher="news", time=10**12, widgets={MARK: 1})
    segments = (
        [view("news", MARK), view("other", "a")],
        [view("news", MARK), PublisherRemoval(publisher="news", time=1), Tick(publisher="news", time=10**12)],
        [late, view("other", "b"), view("news", "anew")],
    )
    folder, engine = DataFolder(tmp_path / "data"), Engine()
    journal = Journal(folder.journal, 0, engine.config.storage)
    for events in segments:
        journal.append(encode_lines(journal.position + 1, events))
        journal.close()
        recover(folder, engine := Engine())
        if journal.position == 2:
            checkpoint(folder, engine, 2)
    copies = (tmp_path / f"killed-{number}" for number in count())

    def copying_before(step):
        def wrapped(path, *arguments, **options):
            if path.exists():
                shutil.copytree(folder.path, next(copies))
            return step(path, *arguments, **options)

        return mock.patch.object(Path, step.__name__, wrapped)

    with copying_before(Path.replace), copying_before(Path.unlink):
        checkpoint(folder, engine, journal.position, ({}, journal.position))
    folder.close()

    async def restart(killed):
        async with serving(killed, {"clock": "events"}) as api:
            assert state_of(api.service.engine) == state_of(engine)
            assert await api.service.log.scrubbed() is None
        assert MARK.encode() not in bytes_in(killed)
        assert bytes_in(killed).count(b'"type":"view"') == 3

    killed = list(tmp_path.glob("killed-*"))
    assert len(killed) > 6
    for each in (*killed, folder.path):
        await restart(each)


async def test_it_leaves_every_replica_and_the_broker(cluster, replica):
    one, two = [await replica(name, experiments=EXPERIMENT) for name in ("one", "two")]
    elsewhere = await replica("three", {"publishers": ["other"]}, experiments=EXPERIMENT)
    await fill(one)
    await level(one, two)
    await two.ask(reader=f"u{MARK}", widget=MARK)
    await (await replica("stopped", experiments=EXPERIMENT)).stop()
    assert cluster.files_with(MARK.encode())
    assert (await elsewhere.call("DELETE", "/v1/publishers/news"))[0] == 421
    await remove(one)
    for api in (one, two, await replica("new", experiments=EXPERIMENT)):
        assert (holders_of(MARK, api.service), list(api.service.engine.publishers)) == ([], ["other"])
        assert (api.service.engine.is_removed("news"), await views(api, "other")) == (True, 2)
    await until(lambda: not cluster.files_with(MARK.encode()))


async def test_a_replica_that_skips_the_removal_by_a_snapshot_lets_go_too(cluster, replica):
    async with cable(cluster) as (url, is_whole):
        one, two = await replica("one"), await replica("two", {"url": url})
        await fill(two)
        await level(one, two)
        is_whole.clear()
        with mock.patch("edgerec.store.shared.peers.Peers.have_saved", return_value=True):
            await remove(one)
        is_whole.set()
        await until(lambda: two.service.engine.is_removed("news"))
        assert holders_of(MARK, two.service) == []
        await two.stop()


async def test_the_command_asks_first(api):
    await fill(api)
    command = ["publisher", "remove", "--to", api.url, "--data-dir", api.service.config.server.data_dir]

    def answering(answer):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, answer)
        try:
            return subprocess.run([*EDGEREC, *command, "news"], stdin=terminal, capture_output=True, text=True)
        finally:
            os.close(keyboard), os.close(terminal)

    unknown, piped, declined = await asyncio.gather(
        asyncio.to_thread(edgerec, *command, "nwes", "--yes"),
        asyncio.to_thread(edgerec, *command, "news", input="y\n"),
        asyncio.to_thread(answering, b"\n"),
    )
    assert [each.returncode for each in (unknown, piped, declined)] == [1, 1, 1]
    assert "the nearest is 'news'" in unknown.stderr
    assert "give --yes" in piped.stderr
    assert "with 1 article, 1 reader" in declined.stderr
    assert await views(api) == 1
    assert "Removed 'news'" in (await asyncio.to_thread(answering, b"y\n")).stdout
    assert list(api.service.engine.publishers) == ["other"]
