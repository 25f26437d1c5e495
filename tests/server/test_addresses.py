"""Many readers behind one address, and one script that poses as many."""

import random
from copy import copy
from math import log

import pytest
from support.kit import Site
from support.page_routes import ARTICLES, ORIGIN, browsing, new_reader

from edgerec.domain.events import View
from edgerec.domain.settings import PublisherSettings
from edgerec.domain.times import HOUR
from edgerec.server import address_weights, browser_events
from edgerec.server.address_weights import AddressWeights, Balance

CDN, SCRIPT = "203.0.113.9", "198.51.100.7"
RANKINGS = ("popular", "most-read", "most-impressed", "blend")
A_A = {"test": {"arms": {"a": {}, "b": {}}}}


@pytest.fixture
async def pages(tmp_path):
    async with browsing(tmp_path) as pages:
        yield pages


def visits(readers=100):
    rng = random.Random(1)
    for _ in range(readers):
        yield f"{rng.getrandbits(128):032x}", rng.choices(ARTICLES[:20], [1 / rank for rank in range(1, 21)], k=2)


async def read(pages, address=None, readers=100):
    for reader, articles in visits(readers):
        own = address or pages.new_address()
        for article in articles:
            await pages.post("boxes", {"view": True, "reader": reader, "article": article, "boxes": [{}]}, own)


async def tops(pages):
    return {strategy: await pages.api.ask(strategy=strategy) for strategy in RANKINGS}


async def test_behind_a_cdn_nothing_is_lost_and_health_says_so(tmp_path):
    found = []
    for address in (None, CDN):
        async with browsing(tmp_path / str(address)) as pages:
            await read(pages, address)
            stats, counts = await pages.api.get("/v1/stats"), await pages.api.get("/v1/recommend", strategy="most-read")
            found.append((stats["views"], stats["readers"], counts["articles"]))
            problems = (await pages.api.call("GET", "/healthz", {}))[1]["problems"]
            assert ["client_ip_header" in each for each in problems] == ([True] if address else [])
    assert found[0] == found[1]
    assert found[0][:2] == (200, 100)


@pytest.mark.parametrize("by_api", [False, True])
@pytest.mark.parametrize("views", [3, 40])
async def test_one_script_moves_one_slot_at_most_even_after_a_restart(tmp_path, by_api, views):
    async with browsing(tmp_path) as pages:
        if by_api:
            await pages.api.send(*({"reader": reader, "article": id} for reader, ids in visits() for id in ids))
        else:
            await read(pages)
    async with browsing(tmp_path) as pages:
        before = await tops(pages)
        for article in ARTICLES[24:]:
            for number in range(views):
                # Our proxy adds the real address on the right of whatever the script claims.
                address, about = f"192.0.2.{number}, {SCRIPT}", {"article": article, "reader": new_reader()}
                await pages.send("view", address, **about)
                await pages.send("engage", address, action="share", **about)
        after = await tops(pages)
        assert all(len({*after[name]} - {*before[name]}) <= 1 for name in RANKINGS), after
        assert (await pages.api.get("/v1/stats"))["views"] == 200 + 6 * views
    for snapshot in (tmp_path / "snapshots").iterdir():
        snapshot.unlink()
    async with browsing(tmp_path) as pages:
        assert await tops(pages) == after
    assert not any(SCRIPT.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())


async def test_a_link_passed_round_an_office_counts_in_full(pages):
    await read(pages)
    await pages.send("view", CDN, article="a00", reader=new_reader())
    for _ in range(150):
        await pages.send("view", CDN, article="a29", reader=new_reader())
    leader = (await pages.api.get("/v1/recommend", strategy="most-read"))["articles"][0]
    assert (leader["id"], leader["score"]) == ("a29", 150)


async def test_an_early_office_opens_no_door_for_a_script(pages):
    await read(pages, CDN, readers=40)
    await read(pages)
    before = await tops(pages)
    for article in ARTICLES[24:] * 40:
        await pages.send("view", SCRIPT, article=article)
    after = await tops(pages)
    assert all(len({*after[name]} - {*before[name]}) <= 1 for name in RANKINGS), after


async def test_a_cdn_of_many_edges_loses_next_to_nothing(pages):
    for number, (_, articles) in enumerate(visits(200)):
        for article in articles:
            await pages.send("view", f"203.0.113.{number % 8}", article=article)
    counted = (await pages.api.get("/v1/recommend", strategy="most-read", limit=30))["articles"]
    assert sum(each["score"] for each in counted) > 0.95 * 400


async def test_a_script_cannot_say_what_goes_with_an_article(pages):
    await read(pages)
    before = await pages.ids(article="a00", strategy="also-read")
    for other in ARTICLES[24:] * 30:
        reader = new_reader()
        await pages.send("engage", SCRIPT, article=other, reader=reader, action="dwell", seconds=600)
        await pages.send("view", SCRIPT, article="a00", previous=other, reader=reader)
    assert await pages.ids(article="a00", strategy="also-read") == before
    assert len({*await pages.api.ask(article="a00", strategy="also-read")} - {*before}) <= 1


async def test_a_keen_readers_time_counts_on_every_article(pages):
    await read(pages)
    for _ in range(10):
        address, reader = pages.new_address(), new_reader()
        for article in ARTICLES[24:]:
            await pages.send("view", address, article=article, reader=reader)
            await pages.send("engage", address, article=article, reader=reader, seconds=150)
    depths = (await pages.api.get("/v1/recommend", strategy="deeply-read"))["articles"]
    assert {each["score"] for each in depths} == {0.94}


def test_the_measure_follows_a_large_site_that_moves_behind_a_cdn(monkeypatch):
    now = [0.0]
    monkeypatch.setattr(address_weights, "monotonic", lambda: now[0])
    weights, rng = AddressWeights(PublisherSettings(), Balance(usual=5 * 12 * 3600)), random.Random(0)

    def counted(minutes, client):
        """Of five views a second."""
        total = 0
        for _ in range(minutes * 300):
            now[0] += 0.2
            view = View(publisher="news", article=str(rng.randrange(99)))
            total += weights.weighed(view, client(), is_new_reader=False).vote_weight
        return total / minutes / 300

    assert counted(30, lambda: rng.randrange(10**6)) == 1
    assert counted(3, lambda: -1) < 0.3
    counted(90, lambda: -rng.randint(1, 20))
    assert counted(5, lambda: -rng.randint(1, 20)) > 0.95


@pytest.mark.parametrize(
    ("server", "one", "other"),
    [
        ({}, {"X-Forwarded-For": f"{SCRIPT}:4711"}, {"X-Forwarded-For": f"{CDN}:4711"}),
        ({}, {"X-Forwarded-For": "[2001:db8:1::1]:443"}, {"X-Forwarded-For": "2001:db8:2::1"}),
        ({}, {"X-Forwarded-For": f"::ffff:{SCRIPT}, 127.0.0.1"}, {"X-Forwarded-For": f"::ffff:{CDN}, 127.0.0.1"}),
        (
            {"trusted_proxies": [f"{CDN}/32"]},
            {"X-Forwarded-For": f"{SCRIPT}, {CDN}"},
            {"X-Forwarded-For": f"192.0.2.1, {CDN}"},
        ),
        ({"client_ip_header": "CF-Connecting-IP"}, {"cf-connecting-ip": SCRIPT}, {"CF-Connecting-IP": "192.0.2.1"}),
    ],
)
async def test_clients_are_told_apart_and_refused_only_when_the_server_is_short_of_time(tmp_path, server, one, other):
    async with browsing(tmp_path, server=server | {"browser_rate": 1}) as pages:

        async def status(headers, is_busy):
            pages.api.service.vitals = vitals = copy(pages.api.service.vitals)
            vitals.is_short_of_time = is_busy
            headers = {"Origin": ORIGIN, "X-Forwarded-For": CDN} | headers
            return (await pages.api.call("POST", "/page/recommend?publisher=news", headers, json={}))[0]

        assert {await status(one, False) for _ in range(30)} == {200}
        assert 429 in [await status(one, True) for _ in range(5)]
        assert await status(other, True) == 200


@pytest.mark.parametrize("real_readers", [0, 300])
async def test_one_address_names_no_winner(tmp_path, real_readers):
    async with browsing(tmp_path, experiments=A_A) as pages:
        for number in range(real_readers + 400):
            address, reader = pages.new_address() if number < real_readers else SCRIPT, new_reader()
            box = await pages.box(address, reader=reader)
            about = {"reader": reader, "request_id": box["request_id"]}
            await pages.send("shown", address, articles=[each["id"] for each in box["articles"]], **about)
            if "~a~" in box["request_id"] if address == SCRIPT else number % 10 == 0:
                await pages.send("click", address, article=box["articles"][0]["id"], **about)
        (experiment,) = (await pages.api.get("/v1/experiments"))["experiments"]
        assert experiment["winner"] is None
        assert (experiment["warning"] is None) == bool(real_readers)


async def test_made_up_readers_push_out_only_each_other(tmp_path):
    async with browsing(tmp_path, {"max_readers": 60}) as pages:
        await read(pages, readers=45)
        for _ in range(200):
            await pages.send("view", SCRIPT, article="a00", reader=(last := new_reader()))
        readers = pages.api.service.engine.publisher("news").readers
        assert all(reader in readers for reader, _ in visits(45))
        assert (last in readers, len(readers)) == (True, 60)


async def test_a_page_cannot_ask_what_one_reader_read_next(pages):
    await read(pages)
    for is_listed in (False, False, True):
        # Reloads, and other ids at the same address, are no further readers.
        address = pages.new_address()
        for reader in (None, None, new_reader()):
            await pages.send("view", address, article="a29", previous="a28", reader=reader)
        assert ("a29" in await pages.ids(article="a28", strategy="also-read", limit=1)) == is_listed


@pytest.mark.parametrize("strategy", ["also-read", "blend"])
def test_a_public_list_is_the_same_whichever_page_one_reader_came_from(strategy):
    def offers(page, is_public):
        site = Site(origins=[ORIGIN], learn_share=0)
        site.publish("secret", "other", "x", "y")
        site.visit("x", "y", times=3)
        site.visit("secret")
        site.visit("other")
        for _ in range(3):
            site.now += 2 * HOUR
            site.view(page, reader="ann")
            site.view("x", reader="ann")
            site.engage("x", "share", reader="ann")
            site.restart()
        asked = {"article": "secret", "exclude": ("other",), "is_public": is_public}
        return {offer.id: log(offer.score or 1e-9) for offer in site.answer(strategy, **asked).offers}

    assert offers("secret", True) == pytest.approx(offers("other", True), abs=1e-3)
    assert offers("secret", False) != pytest.approx(offers("other", False), abs=1e-3)


async def test_showings_and_interests_are_bounded(pages, monkeypatch):
    await pages.send("shown", articles=["a00"] * 200)
    news = pages.api.service.engine.publisher("news")
    assert [sum(hour.shown) for hour in news.features.position_bias.exposure.hours.values()] == [1]
    monkeypatch.setattr(browser_events, "INTEREST_BYTES", 5000)
    for number in range(100):
        events = [{"type": "interest", "reader": new_reader(), "tag": f"{number}" * times} for times in (1, 200)]
        headers = {"Origin": ORIGIN, "X-Forwarded-For": SCRIPT}
        await pages.api.call("POST", "/page/events?publisher=news", headers, json=events)
    assert 0 < news.readers.interest_bytes < 5200
    await pages.send("interest", reader=new_reader(), tag="golf")
