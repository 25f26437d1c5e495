import asyncio
import gzip
import json
import shutil

import pytest
from support.servers import edgerec, server_process, serving, until

from edgerec.domain.events import Erasure, reader_hash
from edgerec.store.segments import checked_number, list_segments

ANN = 'ann-"ü"-4f9c'
MARK = b"4f9c"


def files_naming_her(folder):
    contents = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    texts = {path: gzip.decompress(data) if path.suffix == ".gz" else data for path, data in contents.items()}
    return [path for path, text in texts.items() if b"-" + MARK in text]


async def leave_traces(api, publisher="news"):
    about = {"publisher": publisher, "reader": ANN}
    await api.send(
        *({"publisher": publisher, "article": id, "reader": "bob"} for id in "abc"), {"article": "a", **about}
    )
    request_id = (await api.get("/v1/recommend", **about))["request_id"]
    await api.send(
        {"type": "shown", "articles": ["b", "c"], "request_id": request_id, **about},
        {"type": "click", "article": "b", "request_id": request_id, **about},
        {"type": "engage", "article": "a", **about},
        {"type": "interest", "tag": "golf", **about},
    )


async def erase(api, **query):
    status, reply = await api.call("DELETE", f"/v1/readers/{ANN}", params={"publisher": "news", **query})
    assert status == 200
    return reply


async def test_an_erased_reader_is_nowhere_and_the_counts_and_numbers_stay(tmp_path):
    tables = {"storage": {"segment_bytes": 500}, "experiments": {"test": {"arms": {"a": {}, "b": {}}}}}
    for _ in range(2):
        async with serving(tmp_path, **tables) as api:
            await leave_traces(api)
    async with serving(tmp_path, **tables) as api:
        await leave_traces(api)
        assert (await api.get(f"/v1/readers/{ANN}"))["interests"] == {"golf": 1}
        before = await api.get("/v1/stats")
        assert len(files_naming_her(tmp_path)) > 3
        assert (await erase(api, wait="true"))["off_disk"]
        assert files_naming_her(tmp_path) == []
        assert MARK not in api.service.engine.dump().replace(reader_hash("news", ANN).encode(), b"")
        assert (await api.call("GET", f"/v1/readers/{ANN}?publisher=news"))[0] == 404
    numbers = [checked_number(line) for segment in list_segments(tmp_path / "journal") for line in segment.open()]
    assert numbers == list(range(1, len(numbers) + 1))
    shutil.rmtree(tmp_path / "snapshots")
    async with serving(tmp_path, **tables) as api:
        assert await api.get("/v1/stats") == before | {"readers": 1}


async def test_without_waiting_the_disk_follows_and_another_publishers_reader_stays(api, tmp_path):
    await leave_traces(api)
    await leave_traces(api, "other")
    assert not (await erase(api))["off_disk"]
    await until(lambda: api.service.log.snapshots)
    lines = [json.loads(line) for segment in list_segments(tmp_path / "data/journal") for line in segment.open()]
    assert {line["publisher"] for line in lines if "-4f9c" in json.dumps(line)} == {"other"}


def test_an_erasure_finds_its_reader_by_hash_alone(site):
    site.view("a", reader="ann")
    site.view("a", reader="bob")
    site.send(Erasure, hash=reader_hash("news", "ann"))
    assert list(site.state.readers.numbers) == ["bob"]


def test_export_and_an_erasure_that_a_crash_cuts_short(tmp_path):
    with server_process(tmp_path) as server:
        server.call("/v1/events", {"type": "view", "publisher": "news", "article": "a", "reader": "ann-4f9c"})
        exported = json.loads(edgerec("export", "ann-4f9c", "--to", server.url, "--data-dir", tmp_path).stdout)
        assert (exported["memory"]["views"][0]["id"], exported["journal"][0]["article"]) == ("a", "a")
        server.call("/v1/readers/ann-4f9c?publisher=news", method="DELETE")
    with server_process(tmp_path) as server:
        assert "from the disk" in edgerec("erase", "nobody", "--to", server.url, "--data-dir", tmp_path).stdout
        assert files_naming_her(tmp_path) == []


async def test_repeats_stay_repeats_in_a_scrubbed_journal(tmp_path):
    async with serving(tmp_path) as api:
        await api.send(*[{"article": "a", "reader": ANN, "event_id": f"view-by-{ANN}"}] * 3)
        await erase(api, wait="true")
    shutil.rmtree(tmp_path / "snapshots")
    async with serving(tmp_path) as api:
        assert ((await api.get("/v1/stats"))["views"], files_naming_her(tmp_path / "journal")) == (1, [])


@pytest.mark.parametrize("named", ["guest-4f9c", "phone-4f9c", ANN])
@pytest.mark.parametrize("max_readers", [2, 100])
async def test_export_and_erasure_by_any_id_cover_a_merged_reader(tmp_path, named, max_readers):
    async with serving(tmp_path, defaults={"max_readers": max_readers}) as api:
        await api.send({"article": "a", "reader": "guest-4f9c"}, {"article": "b", "reader": "phone-4f9c"})
        await api.send(
            {"type": "merge", "reader": "phone-4f9c", "alias": "guest-4f9c"},
            {"type": "merge", "reader": ANN, "alias": "phone-4f9c"},
            {"article": "c", "reader": "guest-4f9c"},
        )
        held = await api.get(f"/v1/readers/{named}")
        assert (held["id"], {view["id"] for view in held["views"]}) == (ANN, {*"abc"})
        await api.send({"article": "d", "reader": "bob"}, {"article": "d", "reader": "cy"})
        options = ("--publisher", "news", "--to", api.url, "--data-dir", tmp_path)
        exported = await asyncio.to_thread(edgerec, "export", named, *options)
        assert len(json.loads(exported.stdout)["journal"]) == 5
        await api.call("DELETE", f"/v1/readers/{named}", params={"publisher": "news", "wait": "true"})
        assert files_naming_her(tmp_path) == []
    for snapshot in (tmp_path / "snapshots").iterdir():
        snapshot.unlink()
    async with serving(tmp_path) as api:
        assert [(await api.get("/v1/stats"))[name] for name in ("views", "readers")] == [5, 2]
