"""The promise: an acknowledged event is never lost, and a refused one is never kept."""

import asyncio
import errno
import os
import resource
import threading

import pytest
from support.servers import edgerec, server_process, serving, until

from edgerec.store import checkpointer, journal, recorder
from edgerec.store.log import Unavailable
from edgerec.store.snapshots import list_snapshots

VIEW = {"type": "view", "publisher": "news", "article": "a"}


async def views(api):
    return (await api.get("/v1/stats"))["views"]


def test_acknowledged_events_survive_kill_9_and_sigterm_exits_0(tmp_path):
    for life in range(3):
        with server_process(tmp_path) as server:
            assert server.call("/v1/stats?publisher=news")["views"] == 7 * life
            assert server.call("/v1/events", [VIEW] * 7)["accepted"] == 7
    with server_process(tmp_path) as server:
        second = edgerec("serve", "--port", "0", "--data-dir", tmp_path)
        assert (second.returncode, "another edgerec" in second.stderr) == (1, True)
        server.process.terminate()
        assert server.process.wait() == 0
    assert [snapshot.position for snapshot in list_snapshots(tmp_path / "snapshots")] == [21, 21]


async def test_the_journal_is_synced_with_no_further_event(api, monkeypatch):
    await api.send(VIEW)
    synced = []
    monkeypatch.setattr(journal.os, "fsync", synced.append)
    await until(lambda: synced)
    assert os.fstat(synced[0]).st_size > 0


async def test_a_full_disk_gives_503_while_lookups_go_on_and_then_mends(tmp_path, monkeypatch):
    pwrite = os.pwrite

    def fill_up(file, data, offset):
        pwrite(file, data[: len(data) * 3 // 4], offset)
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async with serving(tmp_path) as api:
        await api.send(VIEW)
        with monkeypatch.context() as full:
            full.setattr(journal.os, "pwrite", fill_up)
            status, reply = await api.post(*[VIEW] * 5)
            assert (status, api.headers["Retry-After"], "No space" in reply["error"]) == (503, "2", True)
            assert await api.ask() == ["a"]
            assert (await api.get("/v1/stats"))["requests"] == 1
            assert "No space" in (await api.get("/healthz"))["problems"][0]
        await api.send(VIEW)
        assert (await views(api), (await api.get("/healthz"))["status"]) == (2, "ok")
    for snapshot in list_snapshots(tmp_path / "snapshots"):
        snapshot.path.unlink()
    async with serving(tmp_path) as api:
        assert await views(api) == 2


@pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux, to limit another process")
def test_a_real_write_error_leaves_no_half_line(tmp_path):
    with server_process(tmp_path) as server:
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
        assert "nothing was stored" in server.call("/v1/events", [VIEW] * 100)["error"]
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert server.call("/v1/events", VIEW)["accepted"] == 1
    with server_process(tmp_path) as server:
        assert server.call("/v1/stats?publisher=news")["views"] == 1


async def test_a_stalled_disk_gives_503_and_the_late_write_is_taken_back(tmp_path, monkeypatch):
    pwrite, answering = os.pwrite, threading.Event()
    async with serving(tmp_path) as api:
        await api.send(VIEW)
        with monkeypatch.context() as stalled:
            stalled.setattr(recorder, "STALL_SECONDS", 0.05)
            stalled.setattr(journal.os, "pwrite", lambda *arguments: answering.wait(30) and pwrite(*arguments))
            replies = await asyncio.gather(*(api.post(VIEW) for _ in range(5)))
            assert {status for status, _ in replies} == {(await api.post(VIEW))[0]} == {503}
            assert await api.ask() == ["a"]
            assert api.service.log.backlog == 0
        answering.set()
        await until(lambda: not api.service.log.failure)
        await api.send(VIEW)
        assert await views(api) == 2
    assert sum(len(path.read_bytes().splitlines()) for path in (tmp_path / "journal").iterdir()) == 2


async def test_the_write_queue_is_bounded(api, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_QUEUED_BYTES", 100)
    await api.send(VIEW)
    outcomes = await asyncio.gather(*(api.service.log.record([], 60) for _ in range(3)), return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [type(None), type(None), Unavailable]


async def test_answers_give_way_when_space_is_short(api, monkeypatch):
    usage = checkpointer.shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(checkpointer.shutil, "disk_usage", lambda _: usage)
    await until(lambda: api.service.log.is_short_of_space)
    await api.send(VIEW)
    await api.ask()
    assert (await api.get("/v1/stats"))["requests"] == 1
    assert (api.service.log.position, api.service.log.dropped_answers) == (1, 1)


async def test_snapshots_are_taken_while_serving_and_a_failed_one_is_retried(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpointer, "RETRY_SECONDS", 0)
    async with serving(tmp_path, storage={"snapshot_events": 10}) as api:
        (tmp_path / "snapshots").rmdir()
        await api.send(*[VIEW] * 10)
        await until(api.service.log.problems)
        (tmp_path / "snapshots").mkdir()
        await until(lambda: api.service.log.snapshots)
        assert [snapshot.position for snapshot in list_snapshots(tmp_path / "snapshots")] == [10, 10]
        assert (await api.get("/healthz"))["status"] == "ok"
