"""A page in one call, and what a request may ask of its articles."""

import pytest
from support.servers import serving

from edgerec.domain.clock import wall_time
from edgerec.domain.times import DAY, HOUR, iso

READ_KEY, WRITE_KEY = "r" * 20, "w" * 20


async def post(api, route, key=None, **body):
    headers = {"Authorization": f"Bearer {key or api.token}"}
    return await api.call("POST", f"/v1/{route}", headers, json={"publisher": "news", **body})


def ids(box):
    return [article["id"] for article in box["articles"]]


@pytest.fixture
async def api(tmp_path):
    async with serving(tmp_path, publishers={"news": {"read_key": READ_KEY, "write_key": WRITE_KEY}}) as api:
        await api.send(*({"article": id} for rank, id in enumerate("abcdefgh") for _ in range(8 - rank)))
        yield api


async def test_the_view_comes_first_and_no_article_twice(api):
    boxes = [{"widget": "one", "exclude": ["c"]}, {"widget": "two", "limit": 9}, {}]
    status, reply = await post(
        api, "page", reader=7, article="a", view=True, strategy="popular", limit=2, exclude=["b"], boxes=boxes
    )
    assert status == 200
    assert [(box["widget"], ids(box)) for box in reply["boxes"]] == [
        ("one", ["d", "e"]),
        ("two", [*"cfgh"]),
        (None, []),
    ]
    assert len({box["request_id"] for box in reply["boxes"]}) == 3
    assert "a" not in await api.ask(reader=7)
    stats = await api.get("/v1/stats")
    assert (stats["views"], stats["requests"]) == (37, 4)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({}, "`boxes` must be"),
        ({"boxes": [{}, {"limt": 3}]}, "box 1: there is no parameter 'limt'"),
        ({"boxes": [{"reader": "other"}]}, "no parameter 'reader'"),
        ({"boxes": [{"strategy": "best"}]}, "no strategy"),
        ({"boxes": [{"language": "Elvish!"}]}, "`language`"),
        ({"boxes": [{}] * 21}, "limits.boxes"),
        ({"boxes": [{"exclude": list(range(1001))}]}, "limits.exclude"),
    ],
)
async def test_a_refused_page_records_nothing(api, body, words):
    status, reply = await post(api, "page", article="a", view=True, **body)
    assert (status, words in reply["error"], (await api.get("/v1/stats"))["views"]) == (400, True, 36)


async def test_a_view_needs_the_right_to_write_and_a_key_its_own_publisher(api):
    cases = [(READ_KEY, False, "news"), (WRITE_KEY, True, "news"), (READ_KEY, True, "news"), (WRITE_KEY, False, "news")]
    cases += [(READ_KEY, False, "other"), (WRITE_KEY, True, "other")]
    replies = [
        await post(api, "page", key, article="a", view=view, publisher=name, boxes=[]) for key, view, name in cases
    ]
    assert [status for status, _ in replies] == [200, 200, 403, 403, 403, 403]
    assert (await post(api, "recommend", READ_KEY, publisher="other"))[0] == 403


async def test_a_long_list_of_addresses_can_be_excluded(api):
    await api.send({"type": "article", "article": "a", "url": "https://news.example/999"})
    exclude = [f"https://news.example/{number}?utm_source=x" for number in range(1000)]
    assert ids((await post(api, "recommend", strategy="popular", limit=2, exclude=exclude))[1]) == ["b", "c"]


async def test_filters_and_the_teaser_card(api):
    published = wall_time() // 1000 * 1000 - HOUR
    card = {"category": "Sport", "summary": "In short.", "author": "First Desk and Second Desk", "premium": True}
    await api.send(
        {"type": "article", "article": "a", "published_at": published, "language": "de-AT", **card},
        {"type": "article", "article": "b", "language": "en", "author": "second desk"},
    )
    (first, _, bare) = (await api.get("/v1/recommend", strategy="popular", limit=3))["articles"]
    assert first.items() >= (card | {"published_at": iso(published)}).items()
    assert not bare.keys() & card.keys()
    await api.call("POST", "/v1/rules?publisher=news", json={"kind": "pin", "article": "a"})
    assert await api.ask(premium="true") == await api.ask(language="German", article="b") == ["a"]
    assert await api.ask(author="Second Desk") == ["a", "b"]
    assert await api.ask(author="Second Desk", premium="false") == ["b"]
    assert "paywall" in (await api.get("/v1/why/a", premium="false"))["why"]


@pytest.mark.parametrize("target", [{"category": "recipes"}, {"tag": "Evergreen"}])
async def test_a_shelf_life_for_a_category_or_a_tag(api, target):
    await api.call("POST", "/v1/rules?publisher=news", json={"kind": "shelf-life", "life": "90d", **target})
    for id, days in (("read", 60), ("unread", 60), ("older", 100)):
        about = {"category": "Recipes", "tags": ["evergreen"], "published_at": wall_time() - days * DAY}
        await api.send({"type": "article", "article": id, **about})
    await api.send(*[{"article": id} for id in ("read", "older") for _ in range(20)])
    assert await api.ask(strategy="popular", limit=20) == ["read", *"abcdefgh", "unread"]
