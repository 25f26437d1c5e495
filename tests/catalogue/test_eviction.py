"""A flood of ids, or of large articles, stays within bounds and displaces what matters least."""

from random import Random

import pytest
from support.kit import Site

from edgerec.domain.events import ArticleUpdate
from edgerec.domain.times import DAY, HOUR
from edgerec.features import position_bias
from edgerec.features.position_bias import exposure, fitting

LONG_TAGS = tuple(f"{number}".ljust(512, "x") for number in range(200))


def flood(site, count=2000):
    for start in range(0, count, 200):
        site.show(*(f"bare{site.now}-{number}" for number in range(start, start + 200)))


def test_bare_ids_displace_only_each_other():
    site = Site(max_articles=50)
    site.publish(*map(str, range(40)), title="Kept")
    flood(site)
    assert [site.state.catalogue.get(str(number)).title for number in range(40)] == ["Kept"] * 40
    assert len(site.state.catalogue) == 50


def test_an_unread_archive_gives_way_to_articles_that_only_traffic_names():
    site = Site(max_articles=50)
    site.publish(*map(str, range(50)))
    site.now += 20 * DAY
    site.show(*"abcdefghij")
    assert all(id in site.state.catalogue for id in "abcdefghij")


@pytest.mark.parametrize("withdrawal", [{"recommendable": False}, {"gone": True}])
def test_a_withdrawal_outlives_any_flood_and_any_time(withdrawal):
    site = Site(max_articles=5)
    site.publish("withdrawn", **withdrawal)
    for _ in range(2):
        site.publish(*(f"{site.now}-{number}" for number in range(100)))
        flood(site, 400)
        site.restart()
        site.now += 100 * DAY
    site.view("other")
    site.view("withdrawn", times=9)
    assert site.ask() == ["other"]


def test_tags_past_the_room_for_them_still_meet_rules(site):
    site.publish("tagged", tags=(*LONG_TAGS, "Chess"))
    site.publish("other")
    site.restart()
    assert sum(site.state.catalogue.columns.sizes) < 20_000
    assert sum(map(len, site.state.catalogue.get("tagged").tags)) <= 4000
    for last, is_same in ((LONG_TAGS[-1], True), ("y" * 512, False)):
        update = ArticleUpdate(publisher="news", article="tagged", tags=(*LONG_TAGS[:-1], last, "Chess"))
        assert site.state.catalogue.is_up_to_date(update) == is_same
    for target in ("tag", "category"):
        assert site.ask(tag="chess") == ["tagged"]
        rule = site.rule("block", **{target: LONG_TAGS[150].upper()})
        assert site.ask() == ["other"]
        del site.state.rules.by_id[rule]
        site.restart()


def test_the_table_is_bounded_in_bytes_and_evicts_alike_after_a_snapshot():
    one, other = (Site(max_article_bytes=200_000) for _ in range(2))
    for number in range(300):
        for site in (one, other):
            rng = Random(number)
            site.publish(
                f"a{rng.randrange(200)}", summary="é" * 2000, tags=LONG_TAGS[number % 100 :][: rng.randrange(9)]
            )
            site.view(f"/{rng.randrange(999)}".ljust(500, "x"))
        if number % 70 == 0:
            other.restart()
    catalogue = one.state.catalogue
    assert (catalogue.ids, list(catalogue)) == (other.state.catalogue.ids, list(other.state.catalogue))
    assert (
        0 < sum(len(known.summary or "") * 2 + sum(map(len, known.tags)) for known in catalogue.descriptions) < 200_000
    )


def test_a_trend_fit_is_bounded_and_still_finds_the_good_article(site, monkeypatch):
    monkeypatch.setattr(exposure, "MAX_ARTICLES_PER_HOUR", 300)
    monkeypatch.setattr(position_bias, "MAX_SCORES", 100)
    monkeypatch.setattr(fitting, "MOST_CELLS", 8)
    monkeypatch.setattr(fitting, "MOST_PAIRS", 400)
    rng = Random(0)
    for number in range(600):
        shown = [*rng.sample(["good", *"abcdefgh"], 6), *(f"bare{number}-{slot}" for slot in range(6))]
        site.show(*shown, widget="w")
        for position, article in enumerate(shown[:6], 1):
            if rng.random() < (0.6 if article == "good" else 0.2) / position:
                site.click(article, widget="w", position=position)
    site.now += HOUR
    site.show("a")
    model = site.state.features.position_bias
    assert max(len(hour.entry_of) for hour in model.exposure.hours.values()) == 300
    assert sum(map(len, model.scores.values())) <= 100
    assert site.ask("trending")[0] == "good"
