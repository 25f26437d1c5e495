"""What blend learns from lists that are shown and clicked."""

import random
from statistics import fmean

from support.kit import Site

from edgerec.domain.events import Erasure, Merge, reader_hash
from edgerec.domain.times import DAY, MINUTE
from edgerec.reports.readers import GetReader

ARTICLES = [f"a{number}" for number in range(12)]


def browse(site, weigh, lists=1500):
    """Editors show five at random, and a reader clicks by `weigh(article, position, times skipped)`."""
    rng, skips = random.Random(0), {}
    for number in range(lists):
        site.now += MINUTE // 4
        reader, shown = f"r{number // 6}", rng.sample(ARTICLES, 5)
        site.show(*shown, reader=reader, widget="front")
        weights = [weigh(id, place, skips.get((reader, id), 0)) for place, id in enumerate(shown)]
        site.click(rng.choices(shown, weights)[0], reader=reader, widget="front")
        skips |= {(reader, id): skips.get((reader, id), 0) + 1 for id in shown}


def test_it_learns_appeal_from_the_editors_lists_whatever_the_views_say(site):
    site.publish(*ARTICLES)
    for number, article in enumerate(ARTICLES):
        site.view(article, times=2 * (12 - number))
    assert site.ask()[0] == "a0"
    browse(site, lambda id, place, _: (4 if id == "a11" else 1) / (1 + place))
    assert site.ask()[0] == site.ask(articles=tuple(ARTICLES))[0] == "a11"
    before = site.answer(explain=True)
    assert before.offers[0].signals["click_share"] > 0
    site.restart()
    assert site.answer(explain=True) == before


def test_it_learns_that_readers_tire_of_what_they_have_skipped(site):
    browse(site, lambda _, place, skipped: 0.3**skipped / (1 + place))
    for _ in range(3):
        site.show(*ARTICLES[:6], reader="ann", widget="front")
    ranked = site.ask(reader="ann", articles=tuple(ARTICLES))
    assert fmean(map(ranked.index, ARTICLES[:6])) > 7.5


def test_with_no_clicks_or_none_for_weeks_it_has_no_say(site):
    site.show(*ARTICLES, reader="ann")
    assert site.state.blend.clicks.say(site.now) == 0
    browse(site, lambda *_: 1, lists=100)
    assert site.state.blend.clicks.say(site.now) > 0 == site.state.blend.clicks.say(site.now + 14 * DAY)


def test_impressions_are_bounded_merged_exported_and_erased():
    site = Site()
    for start in range(0, 400, 100):
        site.now += 1
        site.show(*map(str, range(start, start + 100)), reader="guest")
    site.show("399", reader="ann")
    site.send(Merge, reader="ann", alias="guest")
    counts = {each["id"]: each["count"] for each in site.report(GetReader, id="ann")["impressions"]}
    assert (len(counts), counts["399"], counts["300"], "0" in counts) == (256, 2, 1, False)
    site.send(Erasure, hash=reader_hash("news", "ann"))
    assert not any(site.state.readers.impressions.times)


def test_a_view_that_comes_ahead_of_its_click_does_not_give_the_choice_away(site):
    rng = random.Random(0)
    for number, article in enumerate(ARTICLES):
        site.publish(article, category=f"section {number}")
    for reader in map(str, range(400)):
        site.now += MINUTE
        site.show(*(shown := rng.sample(ARTICLES, 8)), reader=reader)
        site.view(chosen := rng.choice(shown), reader=reader)
        site.click(chosen, reader=reader)
    learner = site.state.blend.clicks.learner
    assert learner.network.steps > 380
    assert abs(learner.linear.weights[learner.network.input_names.index("category_habit")]) < 0.2


def test_the_first_of_many_boxes_and_a_list_with_a_repeat_teach(site):
    site.show("a", "b", "c", "a", reader="ann", widget="lead")
    for box in range(10):
        site.show("x", "y", reader="ann", widget=str(box))
    site.click("b", reader="ann", widget="lead")
    site.show("a", "b", request_id="before consent")
    site.click("b", reader="bob", request_id="before consent")
    assert site.state.blend.clicks.learner.network.steps == 2
