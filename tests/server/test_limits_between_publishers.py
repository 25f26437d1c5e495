"""Large input is taken in steps, and one publisher's does not hold up another's."""

import asyncio
import gzip
import json
import zlib

import pytest
from support.servers import serving

from edgerec.client import AsyncClient
from edgerec.domain.events import ArticleUpdate
from edgerec.offline.targets import ServerTarget
from edgerec.server import large_lookups
from edgerec.server.gathering import Gathering
from edgerec.server.lanes import Lane, LaneTurn, current_lane
from edgerec.store.log import Unavailable

VIEW = {"type": "view", "publisher": "news", "article": "a"}
BLOCK = {"kind": "block", "article": "a"}


def articles(count):
    return [{"type": "article", "article": number, "title": f"Flood {number}"} for number in range(count)]


def without_header(data):
    return zlib.compress(data, wbits=-15)


@pytest.mark.parametrize(
    ("encoding", "pack"),
    [
        ("gzip", gzip.compress),
        ("GZIP", lambda data: gzip.compress(data[:9]) + gzip.compress(b"") + gzip.compress(data[9:])),
        ("deflate", zlib.compress),
        ("deflate", without_header),
        ("identity", bytes),
    ],
)
async def test_a_compressed_body_is_read_whole_and_a_cut_one_not_at_all(api, encoding, pack):
    body, headers = pack(json.dumps([VIEW] * 5000).encode()), api.auth | {"Content-Encoding": encoding}
    assert (await api.call("POST", "/v1/events", headers, data=body))[1]["accepted"] == 5000
    assert (await api.call("POST", "/v1/events", headers, data=body[:-5]))[0] == 400
    assert api.service.vitals.load.lane.body_bytes == 0


@pytest.mark.parametrize(
    ("extra", "setting"), [([1] * 25_000, "message_values"), ("x" * 2**21, "message_bytes")], ids=["wide", "long"]
)
async def test_one_message_is_bounded_on_every_route(api, extra, setting):
    _, receipt = await api.post(VIEW, VIEW | {"_extra": extra}, VIEW)
    assert (receipt["accepted"], f"limits.{setting}" in receipt["rejected"][0]["reason"]) == (2, True)
    replies = [await api.orp("item_update", {"_extra": extra})]
    for route in ("page", "recommend", "rules"):
        replies.append(await api.call("POST", f"/v1/{route}?publisher=news", json={"_extra": extra}))
    assert {(status, f"limits.{setting}" in reply["error"]) for status, reply in replies} == {(400, True)}


async def test_commas_and_brackets_in_a_text_are_no_values(api):
    await api.send({"type": "article", "article": "a", "text": '[,\\"{' * 40_000})


async def test_a_key_that_holds_too_many_bytes_is_refused_but_not_another_or_a_rule(tmp_path):
    keys = {name: {"write_key": name * 16} for name in ("news", "other")}
    async with serving(tmp_path, publishers=keys) as api:

        async def status(name, route, body):
            key, data = {"Authorization": f"Bearer {name * 16}"}, json.dumps(body) + " " * 9999
            return (await api.call("POST", f"/v1/{route}?publisher={name}", key, data=data))[0]

        api.service.vitals.load.lanes["keys news"].body_bytes = 2**27
        assert await status("news", "events", VIEW) == 503
        assert await status("news", "rules", BLOCK) == 200
        assert await status("other", "events", VIEW | {"publisher": "other"}) == 200


async def test_events_and_rules_overtake_a_large_import(api):
    importing = [asyncio.create_task(api.send(*articles(300))) for _ in range(4)]
    while not api.service.log.backlog:
        await asyncio.sleep(0)
    await api.send(VIEW | {"publisher": "other"})
    assert (await api.call("POST", "/v1/rules?publisher=news", json=BLOCK))[0] == 200
    assert api.service.engine.publisher("news").totals.counts["article_updates"] < 300
    await asyncio.gather(*importing)


def fail_second_write(api, monkeypatch):
    record, writes = api.service.log.record, []

    async def failing(*arguments):
        writes.append(None)
        if len(writes) == 2:
            raise Unavailable("the disk is full")
        await record(*arguments)

    monkeypatch.setattr(api.service.log, "record", failing)


async def test_a_receipt_says_which_events_were_stored_before_storage_failed(api, monkeypatch):
    fail_second_write(api, monkeypatch)
    status, receipt = await api.post({"type": "nothing"}, *articles(30))
    stored = len(api.service.engine.publisher("news").catalogue)
    assert (status, receipt["accepted"], 0 < stored < 30) == (200, stored, True)
    assert [each["index"] for each in receipt["rejected"]] == [0, *range(stored + 1, 31)]


async def test_a_replay_sends_the_rest_again(api, monkeypatch):
    fail_second_write(api, monkeypatch)
    async with AsyncClient(api.url, api.token) as client:
        await ServerTarget(client).send([ArticleUpdate(publisher="news", article=str(n)) for n in range(30)], None)
    assert api.service.engine.publisher("news").totals.counts["article_updates"] == 30


async def test_a_large_page_gets_the_lists_that_it_would_in_one_step(api, monkeypatch):
    await api.send(*({"article": f"/{number % 400}", "reader": number % 70} for number in range(2000)))
    exclude = [f"/{number}/?utm_source=x" for number in range(0, 900, 3)]
    page = {"publisher": "news", "exclude": exclude, "boxes": [{"limit": 40, "strategy": "popular"}, {"limit": 99}] * 2}

    async def lists():
        _, reply = await api.call("POST", "/v1/page", json=page)
        return [[article["id"] for article in box["articles"]] for box in reply["boxes"]]

    in_steps = await lists()
    monkeypatch.setattr(large_lookups, "MOST_AT_ONCE", 10**6)
    at_once = await lists()
    assert (in_steps[0], list(map(len, in_steps))) == (at_once[0], [40, 99, 40, 87])
    assert sorted(id for ids in in_steps for id in ids) == sorted(id for ids in at_once for id in ids)


async def test_a_lanes_lookup_does_not_wait_for_anothers_queue(monkeypatch):
    monkeypatch.setattr("edgerec.server.gathering.LONGEST_TURN_SECONDS", 0)
    gathering, order = Gathering(Lane()), []
    flood = [gathering.submit(lambda: order.append("flood")) for _ in range(100)]
    current_lane.set(Lane())
    await asyncio.gather(gathering.submit(lambda: order.append("other")), *flood)
    assert order.index("other") == 1


async def test_a_lanes_jobs_take_their_turns_one_at_a_time():
    lane, rounds, turns = Lane(), 0, []

    async def job():
        for _ in range(3):
            await LaneTurn(lane).next()
            turns.append(rounds)

    jobs = asyncio.gather(*(job() for _ in range(20)))
    while not jobs.done():
        rounds += 1
        await asyncio.sleep(0)
    assert len(set(turns)) == 60


async def test_of_different_rules_with_one_id_sent_at_once_one_is_made(api):
    for id in map(str, range(5)):
        rules = [BLOCK | {"id": id, "article": article} for article in "abc"]
        replies = await asyncio.gather(*(api.call("POST", "/v1/rules?publisher=news", json=rule) for rule in rules))
        assert sorted(status for status, _ in replies) == [200, 409, 409]
        (made,) = (reply["article"] for status, reply in replies if status == 200)
        assert api.service.engine.publisher("news").rules.by_id[id].article == made


async def test_a_rule_makes_no_publisher_of_a_misspelling(tmp_path):
    async def block(api, name):
        return await api.call("POST", f"/v1/rules?publisher={name}", json=BLOCK)

    async with serving(tmp_path / "configured", publishers={"courier": {}}) as api:
        await api.send(VIEW | {"publisher": "herald"})
        for name, nearest in (("hearld", "herald"), ("corier", "courier")):
            status, reply = await block(api, name)
            assert (status, f"the nearest is '{nearest}'" in reply["error"]) == (404, True)
        assert (await block(api, "courier"))[0] == 200
        assert list(api.service.engine.publishers) == ["herald", "courier"]
    async with serving(tmp_path / "empty") as api:
        assert (await block(api, "herald"))[0] == 200


async def test_a_page_has_its_widgets_rules_when_they_are_indexed_ahead(api, monkeypatch):
    monkeypatch.setattr(large_lookups, "MANY_RULES", 0)
    await api.send(VIEW)
    await api.call("POST", "/v1/rules?publisher=news", json=BLOCK | {"widget": "top"})
    _, reply = await api.call("POST", "/v1/page?publisher=news", json={"boxes": [{"widget": "top"}, {"widget": "end"}]})
    assert [len(box["articles"]) for box in reply["boxes"]] == [0, 1]
