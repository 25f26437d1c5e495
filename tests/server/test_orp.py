import json

import pytest
from support.messages import BIG_READER, message, recommended
from support.servers import serving

from edgerec.domain.settings import Limits
from edgerec.domain.times import iso
from edgerec.formats.orp import parse_message


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_handshake(api, method):
    assert (await api.call(method, f"/orp/{api.service.tokens.orp}", headers={}))[0] == 200


async def test_a_live_exchange_from_item_to_attributed_click(api):
    for item, flag in ((11, 0), (12, "0"), (13, 8)):
        await api.orp("item_update", {"id": str(item), "domainid": "1677", "title": "A &amp; B", "flag": flag})
    await api.orp("event_notification", message(page=12, reader=0, type="impression", recs=[11], team=7))
    await api.orp("event_notification", message(page=0, notification_type="impression_empty"))
    await api.send({"publisher": 1677, "article": "not-a-number"})

    assert await recommended(api, limit=5, team=43) == [12, 11]
    await api.orp("event_notification", message(event_type="click", recs=[11], team=43))
    await api.orp("event_notification", message(type="click", recs=[11], reader=BIG_READER - 1, team=-1))

    contest = await api.get("/v1/contest", publisher=1677)
    assert (contest["requests"], contest["clicks"], contest["strategies"][0]["clicks"]) == (1, 1, 1)
    for scope, count in (("all", 2), ("contest", 1)):
        hours = (await api.get("/v1/hours", publisher=1677, scope=scope))["hours"]
        assert hours[-1]["top"] == [{"id": "11", "title": "A & B", "count": count}]


async def test_anonymous_readers_are_not_one_person(api):
    await api.orp("event_notification", message(page=11, reader=0, type="impression"))
    assert await recommended(api, reader=0) == [11]
    await api.orp("event_notification", message(type="click", reader=0, recs=[11], page=99))
    await api.orp("event_notification", message(type="click", reader=0, recs=[11]))
    assert (await api.get("/v1/contest", publisher=1677))["clicks"] == 1


async def test_in_the_offline_dialect_the_forms_type_decides(api):
    for page in range(1, 9):
        await api.orp("impression", message(page=page, reader=page, type="impression"), "properties")
    assert len(await recommended(api, "recommendation", "properties", type="impression")) == 6
    assert (await api.get("/v1/stats", publisher=1677))["views"] == 8


async def test_an_error_notification_is_logged_as_text(api, caplog):
    assert (await api.orp("error_notification", {"code": 440, "message": "empty\n\x1b[2J"}))[0] == 200
    assert "440" in caplog.text
    assert "\x1b" not in caplog.text


@pytest.mark.parametrize(
    ("kind", "body", "error"),
    [
        ("greeting", {}, "not an ORP type"),
        ("recommendation_request", {"context": []}, "context.simple.27"),
        ("event_notification", message(type="click"), "recs.ints.3"),
        ("item_update", {"id": 1}, "domainid"),
        ("item_update", [], "JSON object"),
    ],
)
async def test_a_bad_message_gets_its_reason(api, kind, body, error):
    status, reply = await api.orp(kind, body)
    assert status == 400
    assert error in reply["error"]


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        ({"created_at": "2013-06-01 00:00:29", "published_at": None}, "2013-05-31T22:00:29+00:00"),
        (
            {"created_at": "2013-06-01 00:00:29", "published_at": "2013-10-20T00:00:00+0200"},
            "2013-10-19T22:00:00+00:00",
        ),
    ],
)
def test_item_dates_are_berlin_time(dates, expected):
    (item,) = parse_message("item_create", {"id": 1, "domainid": 2, **dates}, Limits())
    assert iso(item.published_at) == expected


async def test_every_real_request_gets_a_valid_list(shared, tmp_path):
    viewed, full = {}, 0
    async with serving(tmp_path, {"clock": "events"}) as api:
        for line in (shared / "data/orp/2014-07-01.idomaar.txt").read_text().splitlines():
            kind, _, _, body, entities, _ = line.split("\t")
            status, reply = await api.orp(kind, json.loads(body), "properties")
            assert status == 200
            about = json.loads(entities)
            seen = viewed.setdefault(about["domainID"], set())
            if kind == "impression":
                seen.update([about["itemID"], *json.loads(body)["recs"]["ints"]["3"]])
            else:
                ids = reply["recs"]["ints"]["3"]
                assert len(set(ids)) == len(ids)
                assert set(ids) <= seen - {0, about["itemID"]}
                full += len(ids) == 6
        assert sum([(await api.get("/v1/stats", publisher=name))["requests"] for name in viewed]) == 136
        assert full == 134
        for line in (shared / "data/orp/2016-01-21.messages.tsv").read_text().splitlines():
            kind, body = line.split("\t")
            assert (await api.orp(kind, json.loads(body)))[0] == 200
