"""Whose a click is, and what CTR is over."""

import pytest
from support.servers import serving

from edgerec.domain.clock import wall_time
from edgerec.domain.times import DAY, HOUR

START = wall_time() - 3 * DAY


@pytest.fixture
async def api(tmp_path):
    experiments = {"test": {"arms": {"a": {"strategy": "popular"}, "b": {"strategy": "popular"}}}}
    async with serving(tmp_path, {"clock": "events"}, experiments=experiments) as api:
        await api.send(*({"article": id, "time": START} for rank, id in enumerate("abcdefgh") for _ in range(8 - rank)))
        yield api


async def ours(api, **query):
    reply = await api.get("/v1/recommend", **query)
    return {"request_id": reply["request_id"]}, [each["id"] for each in reply["articles"]]


async def widgets(api):
    return {
        row["widget"]: (row["shown"], row["clicks"], row["ctr"]) for row in (await api.get("/v1/widgets"))["widgets"]
    }


async def credited(api):
    contest = await api.get("/v1/contest")
    assert contest["clicks"] == sum(arm["clicks"] for arm in contest["arms"])
    return contest["clicks"]


@pytest.mark.parametrize("readers", [False, True])
async def test_cached_lists_have_a_ctr_over_their_showings(api, readers):
    for number in range(10):
        about, ids = await ours(api, widget="box", reader=f"cache{number}")
        for showing in range(200):
            about["reader"] = f"{number}-{showing}" if readers else None
            events = [{"type": "shown", "articles": ids, **about}, {"type": "click", "article": ids[0], **about}]
            await api.send(*events[: 1 + (showing % 50 == 0)])
    contest = await api.get("/v1/contest")
    assert await widgets(api) == {"box": (2000, 40, 0.02)}
    assert {(row["ctr"], row["ctr_over"]) for row in contest["strategies"] + contest["arms"]} == {(0.02, "shown")}
    assert (contest["ctr"], contest["ctr_over"]) == (4, "requests")


async def test_clicks_on_lists_that_were_not_reported_stay_out_of_a_ctr_over_showings(api):
    (seen, ids), (unseen, _) = await ours(api), await ours(api)
    await api.send({"type": "click", "article": "a", **unseen}, {"type": "click", "article": "a", **seen})
    assert (await api.get("/v1/contest"))["strategies"][0]["ctr_over"] == "requests"
    await api.send(*[{"type": "shown", "articles": ids, **seen}] * 4)
    row = (await api.get("/v1/contest"))["strategies"][0]
    assert (row["clicks"], row["shown"], row["ctr"]) == (2, 4, 0.25)


async def test_a_click_counts_once_for_an_article_of_its_list_and_for_a_day(api):
    about, ids = await ours(api, widget="box", limit=3)
    await api.send(*({"type": "click", "article": id, "reader": n, **about} for id in "abdefghi" for n in range(1, 11)))
    assert (ids, await credited(api), (await widgets(api))["box"][1]) == (["a", "b", "c"], 2, 2)
    await api.send({"type": "click", "article": "c", "time": START + 25 * HOUR, **about})
    assert await credited(api) == 2


async def test_a_reader_clicks_a_cached_list_once(api):
    about, ids = await ours(api)
    await api.send(*[{"type": "shown", "articles": ids, **about}] * 5)
    await api.send(*[{"type": "click", "article": "a", "reader": "ann", **about}] * 5)
    assert await credited(api) == 1


@pytest.mark.parametrize(("our_box", "clicked"), [("box", "front"), ("", "front"), ("box", None)])
async def test_a_click_on_the_front_page_is_the_front_pages(api, our_box, clicked):
    await ours(api, reader="ann", widget=our_box)
    await api.send({"type": "shown", "articles": ["h", "a"], "widget": "front", "reader": "ann"})
    await api.send({"type": "click", "article": "a", "widget": clicked, "reader": "ann"})
    assert await credited(api) == 0
    await api.send(*[{"type": "click", "article": "b", "widget": "box", "reader": "ann"}] * 2)
    assert await credited(api) == 1


async def test_widgets_are_bounded_and_the_busy_ones_stay(api):
    await api.send(*({"type": "shown", "articles": ["a"], "widget": name} for name in ("box", "box", *range(100))))
    rows = await widgets(api)
    assert (len(rows), rows["box"][0], sum(row[0] for row in rows.values())) == (41, 2, 102)


async def test_a_stray_showing_does_not_hide_the_clicks_on_all_other_lists(tmp_path):
    arms = {"popular": {"strategy": "popular"}, "newest": {"strategy": "newest"}}
    async with serving(tmp_path, experiments={"trial": {"arms": arms}}) as api:
        await api.send(*({"article": f"a{number}"} for number in range(8)))
        for number in range(20):
            reply = await api.get("/v1/recommend", reader=f"r{number}")
            ids, sent = [offer["id"] for offer in reply["articles"]], {"request_id": reply["request_id"]}
            event = {"type": "click", "article": ids[0]} if number else {"type": "shown", "articles": ids}
            await api.send(sent | event | {"reader": f"r{number}"})
        contest = await api.get("/v1/contest")
    assert {row["ctr_over"] for row in contest["arms"] + contest["strategies"]} == {"requests"}
