"""Editors' own lists, put in order."""

from random import Random

import pytest
from support.page_routes import ORIGIN, browsing
from support.servers import serving

from edgerec.domain.clock import wall_time
from edgerec.domain.times import DAY, HOUR
from edgerec.recommend import STRATEGIES


async def rank(api, *articles, **fields):
    status, reply = await api.call("POST", "/v1/rank", json={"publisher": "news", "articles": articles, **fields})
    assert status == 200, reply
    return reply


async def order(api, *articles, **fields):
    return [each["id"] for each in (await rank(api, *articles, **fields))["articles"]]


async def rule(api, kind, article, **terms):
    await api.call("POST", "/v1/rules?publisher=news", json={"kind": kind, "article": article, **terms})


@pytest.fixture
async def api(tmp_path):
    experiments = {"test": {"widget": "tried", "arms": {"a": {}, "b": {"strategy": "popular"}}}}
    async with serving(tmp_path, experiments=experiments) as api:
        await api.send(*({"article": id} for rank, id in enumerate("abcd") for _ in range(3 ** (3 - rank))))
        yield api


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_all_are_ranked_but_those_that_are_withheld(api, strategy):
    now = wall_time()
    described = {"old": {"published_at": now - 90 * DAY}, "embargoed": {"published_at": now + HOUR}}
    described |= {"expired": {"expires_at": now}, "unrecommendable": {"recommendable": False}}
    await api.send(*({"type": "article", "article": id, **fields} for id, fields in described.items()))
    await api.send({"article": "b", "reader": "ann"})
    for article in ("c", "unknown but blocked"):
        await rule(api, "block", article)
    given = ("new1", "d", "b", "new2", "c", "b", "unknown but blocked", *described)
    reply = await rank(api, *given, reader="ann", article="d", strategy=strategy)
    assert sorted(each["id"] for each in reply["articles"]) == ["b", "d", "new1", "new2", "old"]
    assert {each["id"]: each["reason"] for each in reply["left_out"]} == {
        **dict.fromkeys(("c", "unknown but blocked"), "blocked"),
        **{id: id for id in described if id != "old"},
    }
    assert (await api.get("/v1/stats"))["articles"] == 8


async def test_pins_and_burials_hold_and_bring_nothing_in(api):
    assert await order(api, *"dcb") == [*"bcd"]
    await rule(api, "pin", "a")
    await rule(api, "pin", "new", slot=2)
    await rule(api, "pin", "d", slot=1)
    await rule(api, "bury", "b", factor=50)
    assert await order(api, "b", "new", "c", "d") == ["d", "new", "c", "b"]
    await rule(api, "boost", "u3", factor=50)
    assert await order(api, "u1", "u2", "u3", "c") == ["u3", "c", "u1", "u2"]


async def test_five_hundred_are_taken_and_no_more(api):
    assert len(await order(api, "a", *range(1, 500))) == 500
    for body, words in (
        ({"articles": [*range(501)]}, "limits.ranked"),
        ({}, "`articles` is missing"),
        ({"articles": [], "limit": 2}, "'limit'"),
    ):
        status, reply = await api.call("POST", "/v1/rank?publisher=news", json=body)
        assert (status, words in reply["error"]) == (400, True)
    assert (await order(api), await order(api, "x", "y", publisher="silent")) == ([], ["x", "y"])


async def test_it_takes_part_in_experiments(api):
    for reader in range(20):
        about = {"reader": reader, "widget": "tried"}
        about["request_id"] = (await rank(api, "new", "a", **about))["request_id"]
        await api.send(
            {"type": "shown", "articles": ["a", "new"], **about}, {"type": "click", "article": "new", **about}
        )
    arms = (await api.get("/v1/experiments"))["experiments"][0]["arms"]
    assert (sum(arm["requests"] for arm in arms), [arm["ctr"] for arm in arms]) == (20, [1, 1])


async def test_a_page_gets_its_own_names_back(tmp_path):
    async with browsing(tmp_path) as pages:
        await pages.api.send(*[{"article": "a02"}] * 9)
        given = [f"{ORIGIN}/a01/", f"{ORIGIN}/a02?utm_source=front"]
        assert (await pages.post("rank", {"articles": [*given, "a01"]}))["articles"] == [*given[::-1], "a01"]


@pytest.mark.parametrize("strategy", STRATEGIES)
async def test_each_of_five_hundred_mixed_names_comes_back_once(api, strategy):
    random = Random(strategy)
    ids, urls = [f"n{n}" for n in range(300)], [f"https://news.example/{n}" for n in range(300)]
    await api.send(
        *(
            {"type": "article", "article": id, "url": url, "title": f"Harbour story{n % 9} part{n}", "category": n % 3}
            for n, (id, url) in enumerate(zip(ids, urls, strict=True))
        )
    )
    for reader in range(30):
        seen = random.sample(ids, 10)
        await api.send({"type": "shown", "articles": seen, "reader": reader})
        await api.send(
            *({"type": type, "article": id, "reader": reader} for id in seen[:4] for type in ("click", "view"))
        )
    for name in (urls[1], ids[2], "unknown1", "https://news.example/unknown2"):
        await rule(api, "block", name)
    await rule(api, "pin", urls[3], slot=2)
    await rule(api, "pin", "unknown3", slot=1)
    await rule(api, "pin", ids[2], slot=3)
    await rule(api, "boost", urls[4], factor=5)
    names = [*ids, *urls, *(f"{site}unknown{n}" for site in ("", "https://news.example/") for n in range(99))]
    blocked = [ids[1], f"{urls[2]}?utm_source=x", "unknown1", "https://news.example/unknown2/"]
    for count in (0, 20, 494):
        given = [*random.choices(names, k=count), *blocked, ids[3], "unknown3"]
        random.shuffle(given)
        reply = await rank(api, *given, reader=1, article=ids[5], strategy=strategy, explain=count == 20)
        ranked, left_out = reply["articles"], {each["id"]: each["reason"] for each in reply["left_out"]}
        assert sorted([*(each.get("given") or each["id"] for each in ranked), *left_out]) == sorted(set(given))
        assert len({each["id"] for each in ranked}) == len(ranked)
        assert [each["id"] for each in ranked[:2]] == ["unknown3", ids[3]]
        assert {left_out[name] for name in blocked} == {"blocked"}
