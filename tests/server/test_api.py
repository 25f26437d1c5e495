import asyncio
import json
import stat
from email.utils import parsedate_to_datetime
from urllib.parse import quote

import pytest
from support.kit import T0
from support.servers import serving
from yarl import URL

from edgerec.client import AsyncClient
from edgerec.domain.clock import wall_time
from edgerec.domain.times import HOUR, iso
from edgerec.recommend import STRATEGIES
from edgerec.reports.articles import GetArticle
from edgerec.reports.readers import DeleteReader

VIEW = {"type": "view", "publisher": "news", "article": "a"}


async def test_an_acknowledged_event_is_in_the_next_answer(api):
    await api.send({"type": "article", "article": 7, "title": "Flood", "url": "/flood"}, {"article": 7})
    answer = await api.get("/v1/recommend", strategy="popular", reader="")
    assert answer["strategy"] == "popular"
    assert answer["articles"] == [
        {
            "id": "7",
            "score": pytest.approx(1, abs=0.01),
            "reason": "popular now",
            "title": "Flood",
            "url": "/flood",
            "image": None,
        }
    ]
    assert await api.ask(exclude="6,7") == []
    stats = await api.get("/v1/stats")
    assert (stats["views"], stats["clicks"], stats["requests"]) == (1, 0, 2)


@pytest.mark.parametrize(
    "body",
    [
        json.dumps([VIEW, VIEW], indent=2),
        f"{json.dumps(VIEW)}\n{json.dumps(VIEW)}",
        f"\ufeff{json.dumps(VIEW)}\r\n\r\n{json.dumps(VIEW)}\r\n",
    ],
)
async def test_a_batch_is_an_array_or_json_lines(api, body):
    assert await api.call("POST", "/v1/events", data=body.encode()) == (200, {"accepted": 2, "rejected": []})


async def test_one_object_may_span_lines_and_ids_keep_every_digit(api):
    await api.call("POST", "/v1/events", data=json.dumps({**VIEW, "article": 2**70 + 1}, indent=2))
    assert await api.ask() == [str(2**70 + 1)]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"type": "veiw"}, "use one of article, view"),
        ({"type": "served"}, "use one of"),
        ({"article": None}, "`article` is missing"),
        ({"publisher": ""}, "`publisher` is missing"),
        ({"article": 1.5}, "a string or an integer"),
        ({"reader": True}, "a string or an integer"),
        ({"time": "yesterday"}, "ISO 8601"),
        ({"time": T0}, "--clock events"),
        ({"time": "2999-01-01"}, "5 minutes ahead"),
        ({"type": "click", "position": 0}, "`position`"),
        ({"type": "engage", "action": "love"}, "finish, like, share or dwell"),
        ({"type": "interest", "tag": "x", "weight": 2}, "from -1 to 1"),
    ],
)
async def test_a_bad_event_is_refused_with_its_reason_and_the_rest_are_kept(api, fields, reason):
    status, reply = await api.post(VIEW, {**VIEW, **fields})
    assert (status, reply["accepted"], reply["rejected"][0]["index"]) == (200, 1, 1)
    assert reason in reply["rejected"][0]["reason"]
    status, reply = await api.post({**VIEW, **fields})
    assert (status, reply["accepted"]) == (400, 0)
    assert reason in reply["error"]


async def test_times_are_milliseconds_seconds_or_iso(tmp_path):
    async with serving(tmp_path, {"clock": "events"}) as api:
        times = (T0, T0 / 1000, str(T0), "2017-10-02T02:00:00+02:00", "2017-10-02 00:00", None)
        await api.send(*({"article": "a", "time": time} for time in times))
        assert (await api.get("/v1/stats"))["periods"] == [{"start": iso(T0), "end": iso(T0)}]
        assert await api.ask() == ["a"]
        assert (await api.post({"article": "a", "time": wall_time() + HOUR}))[0] == 400


@pytest.mark.parametrize(
    ("path", "status", "error"),
    [
        ("/v1/recommend", 400, "`publisher` is missing"),
        ("/v1/recommend?publisher=p&limit=0", 400, "from 1 to 100"),
        ("/v1/recommend?publisher=p&limit=six", 400, "`limit`"),
        ("/v1/recommend?publisher=p&strategy=best", 400, "most-clicked"),
        ("/v1/hours?publisher=p&by=likes", 400, "clicks or views"),
        ("/v1/events", 405, "POST"),
        ("/v2/recommend", 404, "no such route"),
    ],
)
async def test_errors_are_json(api, path, status, error):
    got, reply = await api.call("GET", path)
    assert got == status
    assert error in reply["error"]


async def test_asking_about_an_unknown_publisher_does_not_create_it(api):
    assert await api.ask() == []
    assert (await api.get("/v1/stats"))["views"] == 0
    assert (await api.get("/v1/hours"))["hours"] == []
    assert (await api.get("/v1/publishers"))["publishers"] == []
    assert [entry["name"] for entry in (await api.get("/v1/strategies"))["strategies"]] == list(STRATEGIES)


async def test_tokens_are_private_and_last(tmp_path, monkeypatch):
    async with serving(tmp_path) as api:
        first = api.service.tokens
    assert {stat.S_IMODE((tmp_path / name).stat().st_mode) for name in ("token", "orp-token")} == {0o600}
    monkeypatch.setenv("EDGEREC_TOKEN", "chosen")
    async with serving(tmp_path) as api:
        assert (api.token, api.service.tokens.orp) == ("chosen", first.orp)


async def test_a_signed_request_id_earns_the_click_even_after_a_restart(tmp_path):
    async with serving(tmp_path) as api:
        await api.send({"article": "a"})
        request_id = (await api.get("/v1/recommend", strategy="newest"))["request_id"]
    async with serving(tmp_path) as api:
        click = {"type": "click", "article": "a"}
        await api.send(
            {**click, "request_id": request_id},
            {**click, "request_id": request_id.replace("newest", "popular")},
            {**click, "request_id": request_id, "publisher": "other"},
            {**click, "strategy": "popular"},
        )
        rows = (await api.get("/v1/contest"))["strategies"]
        assert [(row["strategy"], row["requests"], row["clicks"]) for row in rows] == [("newest", 1, 1)]
        assert (await api.get("/v1/contest", publisher="other"))["clicks"] == 0


async def test_a_restart_gives_the_same_answers_and_totals(tmp_path):
    async def picture(api):
        paths = ("/v1/stats", "/v1/hours", "/v1/contest")
        return [await api.get(path) for path in paths]

    async with serving(tmp_path, {"clock": "events"}) as api:
        await api.send(*({"article": n % 7, "reader": n % 5, "time": T0 + n * 60_000} for n in range(99)))
        answer = (await api.get("/v1/recommend", reader="9"))["articles"]
        await api.send({"type": "shown", "articles": [1], "team": 3})
        before = await picture(api)
    async with serving(tmp_path, {"clock": "events"}) as api:
        assert await picture(api) == before
        assert (await api.get("/v1/recommend", reader="9"))["articles"] == answer


@pytest.mark.parametrize("id", ["{x}", "a/b?c=1,2", "50% é+ü", ".."])
async def test_any_id_can_be_looked_up_excluded_and_erased(api, id):
    await api.send({"article": id, "reader": id})
    async with AsyncClient(api.url, api.token) as client:
        assert (await client.call(GetArticle(publisher="news", id=id))).id == id
        assert (await client.call(DeleteReader(publisher="news", id=id))).was_in_memory
    address = URL(f"{api.url}/v1/recommend?publisher=news&exclude=other&exclude={quote(id, safe='')}", encoded=True)
    async with api.session.get(address, headers=api.auth) as response:
        assert (await response.json())["articles"] == []


@pytest.mark.parametrize(("clock", "days", "offered"), [("events", 5, "ab"), ("events", 900, "ab"), ("wall", 5, "a")])
async def test_a_catalogue_loaded_ahead_of_older_traffic(tmp_path, clock, days, offered):
    async with serving(tmp_path, {"clock": clock}) as api:
        await api.send({"type": "article", "article": "a"})
        await api.send({"article": "b", "time": wall_time() - days * 24 * HOUR})
        assert "".join(sorted(await api.ask())) == offered


@pytest.mark.parametrize(
    ("line", "header"),
    [
        ("GET {} HTTP/1.1", ""),
        ("GET {} HTTP/1.1", "Connection: close\r\n"),
        ("GET {} HTTP/1.0", ""),
        ("GET {} HTTP/1.0", "Connection: keep-alive\r\n"),
        ("HEAD {} HTTP/1.1", ""),
    ],
)
async def test_a_lookup_is_framed_like_any_other_reply(api, line, header):
    """Each is asked twice on one connection, which a wrong length or a stray body would garble."""

    async def heads(path):
        reader, writer = await asyncio.open_connection("127.0.0.1", URL(api.url).port)
        found = []
        for _ in range(2):
            asked = f"{line.format(path)}\r\nHost: x\r\nAuthorization: Bearer {api.token}\r\n{header}\r\n"
            writer.write(asked.encode())
            status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = dict(each.split(": ") for each in lines)
            length = int(headers.pop("Content-Length"))
            assert line.startswith("HEAD") or json.loads(await reader.readexactly(length))
            assert abs(parsedate_to_datetime(headers.pop("Date")).timestamp() * 1000 - wall_time()) < HOUR
            found.append((status, headers))
            if headers.get("Connection", "close" if "1.0" in status else "") == "close":
                assert await reader.read() == b""
                break
        writer.close()
        return found

    await api.send({"article": "é"})
    assert await heads("/v1/recommend?publisher=news") == await heads("/openapi.json")
