"""The longest ids that the limits allow fill no collection past its bound in bytes."""

import random

from support.kit import Site

from edgerec.analytics import tally
from edgerec.domain.events import Interest, Merge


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


def test_a_referrer_that_is_no_address_is_held_only_as_long_as_a_host():
    site = Site()
    site.view("a", reader="ann", referrer=long_id(1, 2048))
    assert list(site.state.readers.sites.values()) == [long_id(1, 69)]


def test_an_hour_takes_no_new_article_past_its_bytes(monkeypatch):
    monkeypatch.setattr(tally, "MAX_ID_BYTES", 10_000)
    hour = tally.Tally()
    for number in [*range(100), 0]:
        hour.add(long_id(number), 1)
    assert (hour.total, list(hour.counts.values())) == (101, [2, 1, 1, 1, 1])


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
