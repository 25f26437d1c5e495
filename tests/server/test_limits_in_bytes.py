"""The longest ids that the limits allow fill no collection past its bound in bytes."""

import random

import pytest
from support.kit import Site
from support.page_routes import browsing

from edgerec.analytics import tally
from edgerec.domain.events import Interest, Merge, Served, Shown
from edgerec.domain.requests import Request
from edgerec.readers import recent_lists


def long_id(number, length=512):
    return f"{number:08}".ljust(length, "\U00020000")


def test_readers_leave_for_the_bytes_of_their_ids_and_interests():
    rng, site = random.Random(0), Site(max_reader_bytes=50_000)
    for number in range(600):
        reader, other = long_id(number // 5), long_id(rng.randrange(number // 5 + 9))
        if rng.random() < 0.3:
            site.send(Merge, reader=reader, alias=other)
        else:
            site.send(Interest, reader=reader, tag=other)
        readers = site.state.readers
        texts = [*readers.ids, *readers.kept_ids, *(tag for each in readers.interests.values() for tag in each)]
        assert len("".join(texts).encode()) < 55_000
    assert (readers.evictions > 50, readers.ids_of(reader)[0] in readers) == (True, True)
    site.restart(max_reader_bytes=50_000)
    again = site.state.readers
    assert (again.id_bytes, again.interest_bytes) == (
        readers.id_bytes,
        readers.interest_bytes,
    )


def test_recent_lists_leave_for_the_bytes_of_their_ids(monkeypatch):
    monkeypatch.setattr(recent_lists, "MOST_BYTES", 500_000)
    site = Site()
    for number in range(100):
        reader, articles = f"r{number // 3}", tuple(long_id(number * 20 + place) for place in range(20))
        site.send(Served, request=Request(reader=reader), articles=articles, strategy="blend")
        site.send(Shown, reader=reader, articles=articles)
        if number % 7 == 0:
            site.send(Merge, reader=reader, alias=f"r{number // 3 - 1}")

    def held():
        served, shown = site.state.attributor, site.state.features.feedback
        counts = [sum(map(len, each.values())) for each in (served.recent, shown.open_lists)]
        return counts, served.lists.size, shown.recent.size

    before = held()
    assert all(5 < count <= 12 for count in before[0])
    site.restart()
    assert held() == before


def test_a_referrer_that_is_no_address_is_held_only_as_long_as_a_host():
    site = Site()
    site.view("a", reader="ann", referrer=long_id(1, 2048))
    assert list(site.state.readers.sites.values()) == [long_id(1, 69)]


@pytest.mark.parametrize(("bound", "most"), [("MAX_ID_BYTES", 100_000), ("MAX_ARTICLES", 50)])
def test_a_full_hour_keeps_its_leaders_and_takes_a_late_one(monkeypatch, bound, most):
    monkeypatch.setattr(tally, bound, most)
    hour = tally.Tally()
    for article in [*["early"] * 5, *map(long_id, range(500)), *["late"] * 9]:
        hour.add(article, 1)
        assert len(hour.counts) <= 52
    assert (hour.total, hour.summary().top[:2], hour.forecast()[0]) == (514, [("late", 9), ("early", 5)], "late")


def test_long_bare_ids_push_out_no_described_article():
    site = Site(max_article_bytes=200_000)
    site.publish("a", "b", title="Flood")
    for number in range(300):
        site.view(long_id(number))
    catalogue = site.state.catalogue
    assert ("a" in catalogue, "b" in catalogue, len(catalogue) < 100) == (True, True, True)


async def test_one_batch_cannot_give_a_reader_too_many_ids(api):
    _, receipt = await api.post(*({"type": "merge", "reader": f"r{n + 1}", "alias": f"r{n}"} for n in range(1100)))
    assert [each["index"] for each in receipt["rejected"]] == [999]
    assert len(api.service.engine.publisher("news").readers.ids_of("r0")) == 1000
    await api.send({"type": "merge", "reader": "r0", "alias": "r5"})


async def test_a_page_leaves_no_made_up_names_in_memory(tmp_path):
    async with browsing(tmp_path) as pages:
        reader = "Zq3xT9bLw0Kd7RfYh2VnUe"
        reply = await pages.post("rank", {"reader": reader, "articles": ["made-up", "a01"]})
        assert sorted(reply["articles"]) == ["a01", "made-up"]
        await pages.api.service.log.catch_up()
        lists = (await pages.api.get(f"/v1/readers/{reader}"))["lists_served"]
        assert [each["articles"] for each in lists] == [["a01"]]


def test_histories_do_not_keep_the_long_ids_of_forgotten_articles():
    site = Site(max_article_bytes=40_000)
    for number in range(400):
        site.view(long_id(number), reader=str(number % 4), category=long_id(number))
    for _ in range(2):
        catalogue = site.state.catalogue
        assert sum(catalogue.columns.sizes) < 400 * 500
        assert {id in catalogue for id in site.ask("popular")} == {True}
        site.restart(max_article_bytes=40_000)


async def test_a_rule_is_bounded_in_bytes(api):
    async def post(length):
        rule = {"kind": "widget", "categories": [long_id(number, length) for number in range(200)]}
        return await api.call("POST", "/v1/rules?publisher=news", json=rule)

    assert (await post(40))[0] == 200
    status, reply = await post(512)
    assert (status, "limits.rule_bytes" in reply["error"]) == (400, True)
