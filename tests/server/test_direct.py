"""Lookups that are answered without aiohttp's handler behave as those that are answered by it."""

import asyncio
import json

import pytest
from support import open_loop
from support.servers import serving, until
from yarl import URL

from edgerec.server.direct import DirectLookups

LOOKUP = "/v1/recommend?publisher=news&strategy=popular"
EVENT = b'{"type": "view", "publisher": "news", "article": "a1"}'
VIEWS = [{"article": f"a{number}"} for number in range(8)]


async def connect(api):
    return await asyncio.open_connection("127.0.0.1", URL(api.url).port)


async def replies(reader, count):
    found = []
    for _ in range(count):
        head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), 20)
        body = json.loads(await reader.readexactly(int(head.partition(b"Content-Length: ")[2].split()[0])))
        found.append((int(head.split()[1]), len(body["articles"]) if "articles" in body else list(body)))
    return found


@pytest.fixture
def taken(monkeypatch):
    """For each lookup that went the direct way, a hook that runs while it waits its turn."""
    take, hooks = DirectLookups.take, []

    def counted(self, asker, message, arrived):
        is_taken = take(self, asker, message, arrived)
        if is_taken:
            counted.count += 1
            while hooks:
                hooks.pop()(asker)
        return is_taken

    counted.count, counted.meanwhile = 0, hooks.append
    monkeypatch.setattr(DirectLookups, "take", counted)
    return counted


async def test_answers_refusals_and_counts_are_the_same_either_way(api, taken):
    await api.send(*VIEWS)
    queries = ["", "&limit=2&exclude=a7#x", "&limit=x", "&ofset=1", "&reader=%ff%00&article=a+b", "&window=9y"]
    for query in queries:
        results = []
        for headers in (api.auth, api.auth | {"Connection": "close"}):
            await api.get("/v1/stats")
            status, reply = await api.call("GET", LOOKUP + query, headers)
            results.append((status, reply.get("error") or [offer["id"] for offer in reply["articles"]]))
        assert results[0] == results[1]
    assert (await api.call("GET", LOOKUP, {"Authorization": "Bearer wrong"}))[0] == 401
    assert (taken.count, (await api.get("/v1/stats"))["requests"]) == (len(queries), 8)
    assert 'duration_seconds_count{route="GET /v1/recommend"} 13' in (await api.call("GET", "/metrics"))[1]
    assert not api.service.vitals.load.under_way


@pytest.mark.parametrize(("query", "first"), [("&limit=1", (200, 1)), ("&limit=x", (400, ["error"]))])
async def test_requests_that_come_meanwhile_are_answered_after_it(api, taken, query, first):
    def asking(query):
        return open_loop.http("GET", LOOKUP + query, token=api.token).replace(b"Content-Length: 0\r\n", b"")

    await api.send(*VIEWS)
    reader, writer = await connect(api)
    writer.write(asking("&limit=4"))
    await replies(reader, 1)
    await api.get("/v1/stats")
    taken.meanwhile(lambda asker: asyncio.get_running_loop().call_soon(asker.data_received, asking("&limit=2") * 50))
    writer.write(asking(query))
    assert await replies(reader, 51) == [first, *[(200, 2)] * 50]
    writer.write(asking("&limit=3"))
    assert await replies(reader, 1) == [(200, 3)]
    writer.close()


async def test_a_client_that_leaves_meanwhile_leaves_nothing_behind(api, taken, caplog):
    await api.send(*VIEWS)
    await api.get("/v1/stats")
    taken.meanwhile(lambda asker: asker.transport.abort())
    await api.ask()
    await until(lambda: not api.service.vitals.load.under_way)
    assert (taken.count > 0, caplog.text) == (True, "")


async def test_lookups_keep_a_connection_open_and_idleness_closes_it(tmp_path, taken):
    async with serving(tmp_path, {"idle_timeout": "1s"}) as api:
        reader, writer = await connect(api)
        for _ in range(8):
            await asyncio.sleep(0.2)
            writer.write(open_loop.http("GET", LOOKUP, token=api.token))
            assert await replies(reader, 1) == [(200, 0)]
        assert (await asyncio.wait_for(reader.read(), 20), taken.count) == (b"", 8)
        writer.close()


@pytest.mark.parametrize("kinds", ["G", "B", "P", "GPG" * 30])
async def test_a_client_that_has_stopped_sending_gets_its_replies(api, kinds, monkeypatch):
    # On a slow machine a long pipeline is an overload.
    monkeypatch.setattr("edgerec.server.load.LATE_SECONDS", 60)
    sent = {
        "G": (open_loop.http("GET", LOOKUP + "&limit=1", token=api.token), (200, 1)),
        "B": (open_loop.http("GET", LOOKUP + "&limit=x", token=api.token), (400, ["error"])),
        "P": (open_loop.http("POST", "/v1/events", EVENT, token=api.token), (200, ["accepted", "rejected"])),
    }
    await api.send(*VIEWS)
    reader, writer = await connect(api)
    writer.write(b"".join(sent[kind][0] for kind in kinds))
    writer.write_eof()
    assert await replies(reader, len(kinds)) == [sent[kind][1] for kind in kinds]
    assert await asyncio.wait_for(reader.read(), 20) == b""
    writer.close()


@pytest.mark.parametrize("padding", [0, 2**20])
async def test_a_stopping_server_reads_a_body_to_its_end(tmp_path, padding):
    async def finish():
        await idle.read()
        writer.write(body)
        return await replies(reader, 1)

    async with serving(tmp_path) as api:
        # Its end shows that the server is stopping.
        idle, idle_writer = await connect(api)
        reader, writer = await connect(api)
        body = EVENT + b" " * padding
        head = open_loop.http("POST", "/v1/events", body, token=api.token).removesuffix(b"\r\n" + body)
        writer.write(head + b"Expect: 100-continue\r\n\r\n")
        await reader.readuntil(b"Continue\r\n\r\n")
        finishing = asyncio.create_task(finish())
    assert await finishing == [(200, ["accepted", "rejected"])]
    writer.close()
    idle_writer.close()
