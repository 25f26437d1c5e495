"""Past a limit there is a quick refusal or a counted eviction; damaged input changes nothing."""

import asyncio
import gzip
import json
import random
from urllib.parse import urlencode

import pytest
from support.messages import message
from support.servers import serving
from yarl import URL

from edgerec.server.app import ROUTES

VIEW = {"type": "view", "publisher": "news", "article": "a"}
ODD_VALUES = [None, True, -1, 0, 1e308, 2**70, 1.5, "", " ", "\x00", "é" * 600, "9" * 400, [], [[]], {}, {"a": 1}]
ODD_VALUES += ["0001-01-01", "9999-12-31T23:59:59-23:00", "nan", "\ud800", "{page}", [None], "-5"]


@pytest.mark.parametrize(
    ("fields", "setting"),
    [
        ({"article": "x" * 513}, "id_length"),
        ({"type": "article", "title": "x" * 2049}, "label_length"),
        ({"type": "article", "text": "x" * 200_001}, "text_length"),
        ({"type": "shown", "articles": ["a"] * 201}, "list_length"),
        ({"extra": json.loads("[" * 20 + "]" * 20)}, "nesting"),
    ],
)
async def test_a_refusal_names_its_limit(api, fields, setting):
    status, reply = await api.post({**VIEW, **fields})
    assert (status, f"limits.{setting}" in reply["error"]) == (400, True)


@pytest.mark.parametrize(
    ("body", "headers", "status", "error"),
    [
        (b" " * 5001, {}, 413, "limits.body_bytes"),
        (gzip.compress(b" " * 10**6, mtime=0), {"Content-Encoding": "gzip"}, 413, "limits.body_bytes"),
        (b"not gzip", {"Content-Encoding": "gzip"}, 400, "Content-Encoding"),
        (json.dumps([VIEW] * 4).encode(), {}, 400, "limits.batch_events"),
        (f"{json.dumps(VIEW)}\n".encode() * 4, {}, 400, "limits.batch_events"),
        (b"[" * 4000, {}, 400, "limits.nesting"),
        (b"", {}, 400, "no events"),
    ],
    ids=["big", "bomb", "not gzip", "long array", "many lines", "deep", "empty"],
)
async def test_a_body_past_a_limit_is_refused_whole(tmp_path, body, headers, status, error):
    async with serving(tmp_path, limits={"body_bytes": 5000, "batch_events": 3}) as api:
        got, reply = await api.call("POST", "/v1/events", api.auth | headers, data=body)
        assert (got, error in reply["error"]) == (status, True)
        assert not api.service.engine.publishers


async def test_publishers_past_the_limit_are_refused(tmp_path):
    async with serving(tmp_path, limits={"publishers": 2}) as api:
        _, reply = await api.post(*({"article": "a", "publisher": name} for name in "abca"))
        assert (reply["accepted"], reply["rejected"][0]["index"]) == (3, 2)
        assert (await api.orp("recommendation_request", message()))[0] == 400


async def test_everything_else_is_evicted_and_counted(tmp_path):
    kinds = ("article", "reader", "category", "region", "referrer", "device")
    bounds = {f"max_{kind.replace('ory', 'orie')}s": 5 for kind in kinds}
    async with serving(tmp_path, defaults=bounds) as api:
        for number in range(20):
            view = dict.fromkeys(kinds, f"v{number}")
            await api.send(view, view | {"article": f"next{number}"})
        assert (await api.get("/v1/stats"))["evictions"] == dict.fromkeys(kinds, 15) | {"article": 35, "widget": 0}


@pytest.mark.parametrize("sent", ["nothing", "half the headers", "half the body"])
async def test_a_slow_or_silent_client_is_dropped(tmp_path, sent):
    async with serving(tmp_path, {"client_timeout": "0.1s", "idle_timeout": "0.2s"}) as api:
        head = f"POST /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {api.token}\r\nContent-Length: 99\r\n"
        reader, writer = await asyncio.open_connection("127.0.0.1", URL(api.url).port)
        writer.write({"nothing": "", "half the headers": head, "half the body": head + "\r\n{"}[sent].encode())
        async with asyncio.timeout(8):
            reply = await reader.read()
        writer.close()
        assert (b" 408 " in reply) == (sent == "half the body")


async def test_a_malformed_request_leaves_no_secret_in_the_log(api, caplog):
    reader, writer = await asyncio.open_connection("127.0.0.1", URL(api.url).port)
    writer.write(f"GET /v1/recommend?reader=ann HTTP/1.1\r\nAuthorization: Bearer {api.token}\x01\r\n\r\n".encode())
    assert b" 400 " in await reader.read()
    writer.close()
    assert api.token not in caplog.text


async def test_lookups_are_answered_in_the_middle_of_a_large_batch(api):
    await api.send(VIEW)
    sending = asyncio.create_task(api.send(*({"article": n % 50, "reader": n % 999} for n in range(10_000))))
    applied = set()
    while not sending.done():
        await api.ask()
        applied.add(api.service.engine.publisher("news").totals.counts["views"])
    await sending
    assert len(applied - {1, 10_001}) > 10


def damaged(rng, value):
    """Either one value somewhere inside is replaced, or the bytes are."""

    def replaced(part):
        if not part or not isinstance(part, dict) or rng.random() < 0.05:
            return rng.choice(ODD_VALUES)
        key = rng.choice(list(part))
        return {**part, key: replaced(part[key])}

    if rng.random() < 0.75:
        return json.dumps(replaced(value)).encode()
    data = json.dumps(value).encode()
    at = rng.randrange(len(data))
    return data[:at] + rng.randbytes(rng.randrange(3)) + data[at + rng.choice([0, 1, 9, 9999]) :]


@pytest.mark.parametrize("seed", range(3))
async def test_damaged_input_never_gives_a_500_or_changes_state(api, seed, caplog):
    rng, common = random.Random(seed), {"publisher": "news", "time": None, "reader": "r", "article": "a"}
    events = [
        {"type": "view", "previous": "b", "category": "c", "referrer": "http://x/y", "region": 1},
        {"type": "article", "title": "T", "tags": ["t"], "published_at": 1.5e9, "expires_at": None, "video": True},
        {"type": "click", "position": 1, "request_id": "a.b.c", "team": 3, "widget": "w"},
        {"type": "shown", "articles": ["a", 2], "widget": "w"},
        {"type": "engage", "action": "like", "seconds": 3},
        {"type": "interest", "tag": "t", "weight": 0.5},
    ]
    messages = [
        ("event_notification", message(type="click", recs=[1], timestamp=None)),
        ("event_notification", message(type="impression", recs=[1, 2])),
        ("recommendation_request", message(limit=3, timestamp=None)),
        ("item_update", {"id": 1, "domainid": 2, "title": "&#x110000;", "created_at": "2014-01-01", "flag": 0}),
        ("error_notification", {"code": 1, "message": "m"}),
    ]
    calls = [each.call for each in ROUTES if each.access == "read" and each.call.method() == "GET"]
    reads = [call.path().replace("{id}", "a") for call in calls]
    statuses = set()
    for _ in range(400):
        await api.service.log.catch_up()
        before = api.service.log.position
        match rng.randrange(3):
            case 0:
                status, _ = await api.call("POST", "/v1/events", data=damaged(rng, common | rng.choice(events)))
            case 1:
                kind, body = rng.choice(messages)
                form = urlencode({"type": kind, "body": damaged(rng, body)})
                status, _ = await api.call("POST", f"/orp/{api.service.tokens.orp}", data=form)
            case _:
                name = rng.choice(["limit", "exclude", "explain", "publisher", "reader", "article", "last", "by"])
                query = {"publisher": "news", name: str(rng.choice(ODD_VALUES)).encode(errors="surrogatepass")}
                status, _ = await api.call("GET", f"{rng.choice(reads)}?{urlencode(query)}")
        statuses.add(status)
        await api.service.log.catch_up()
        assert status == 200 or api.service.log.position == before
    assert statuses - {404} == {200, 400}
    assert not [record for record in caplog.records if record.exc_info]
    assert api.service.engine.dump()
