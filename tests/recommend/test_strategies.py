"""What is particular to each strategy."""

import pytest
from support.kit import T0, Site

from edgerec.domain.errors import BadInput
from edgerec.domain.times import DAY, HOUR, MINUTE


def scores(site, strategy, **fields):
    answer = site.answer(strategy, **fields)
    return {offer.id: offer.score for offer in answer.offers[: len(answer.offers) - answer.filler]}


def test_popular_fades_with_its_half_life(site):
    site.view("a", times=100)
    site.now += 3 * HOUR
    site.view("b", times=20)
    assert site.ask("popular") == ["b", "a"]
    assert scores(site, "popular") == pytest.approx({"b": 20, "a": 12.5})


def test_most_clicked_slides_with_no_new_event(site):
    site.click("a", times=3)
    site.now += 40 * MINUTE
    site.click("b", times=2)
    site.view("c", times=9)
    site.now = T0 + HOUR - 1
    assert scores(site, "most-clicked") == {"a": 3, "b": 2}
    site.now = T0 + HOUR
    assert scores(site, "most-clicked") == {"b": 2}


def test_most_impressed_counts_the_last_2000_views(site):
    site.view("a", times=1500)
    site.view("b", times=1200)
    assert scores(site, "most-impressed") == {"b": 1200, "a": 800}


def test_most_impressed_by_category_follows_a_changed_category(site):
    site.view("goal", times=2, category="sport")
    site.view("vote", times=9, category="politics")
    site.view("page", category="sport")
    assert scores(site, "most-impressed-by-category", article="page") == {"goal": 2}
    site.publish("vote", category="sport")
    assert scores(site, "most-impressed-by-category", article="page") == {"vote": 9, "goal": 2}
    assert site.ask("most-impressed-by-category") == site.ask("most-impressed")


def test_newest_gives_half_the_slots_to_the_category(site):
    for age in range(6):
        site.publish(f"new{age}", category="sport", published_at=T0 - age * HOUR)
        site.view(f"hit{age}", times=10 - age, category="politics")
    site.view("new1", reader="ann")
    assert site.ask("newest", article="new0", reader="ann") == [
        "new2",
        "new3",
        "new4",
        "hit0",
        "hit1",
        "hit2",
    ]
    assert site.ask("newest", article="uncategorised") == site.ask("most-impressed")


def test_newest_with_no_page_open_is_by_date(site):
    for age in range(4):
        site.publish(f"new{age}", published_at=T0 - age * HOUR)
        site.view(f"new{age}", times=age)
    assert (site.ask("newest"), site.answer("newest").filler) == (["new0", "new1", "new2", "new3"], 0)


def test_most_read_counts_views_within_its_window(site):
    for article, age, views in (("last week", 8 * 24, 50), ("monday", 5 * 24, 30), ("dawn", 5, 20), ("now", 0, 10)):
        site.now = T0 - age * HOUR
        site.visit(article, times=views)
    for _ in range(2):
        assert scores(site, "most-read", window="7d") == {"monday": 30, "dawn": 20, "now": 10}
        assert scores(site, "most-read") == {"dawn": 20, "now": 10}
        assert scores(site, "most-read", window="90m") == {"now": 10}
        site.restart()
    site.now += 2 * HOUR
    assert scores(site, "most-read", window="90m") == {}


@pytest.mark.parametrize("window", ["8d", "10s", "3600", "week"])
def test_a_window_is_from_a_minute_to_a_week(site, window):
    site.view("a")
    with pytest.raises(BadInput, match='from "1m" to "7d"'):
        site.ask("most-read", window=window)


def test_deeply_read_sets_engaged_time_against_length(site):
    for article, words, readers, seconds in (("brief", 150, 20, 50), ("essay", 3000, 20, 200), ("bait", 600, 300, 10)):
        site.publish(article, text="word " * words)
        site.visit(article, times=readers)
        site.engage(article, "dwell", times=2 * readers, seconds=seconds / 2)
    site.publish("left open", text="word " * 600)
    site.visit("left open", times=20)
    site.engage("left open", "dwell", seconds=50_000)
    assert site.ask("deeply-read") == ["brief", "essay", "left open", "bait"]
    assert scores(site, "popular")["brief"] == 20


def test_a_readers_repeats_rank_once_an_hour_but_are_all_counted(site):
    for minutes in (0, 30, 59, 60):
        site.now = T0 + minutes * MINUTE
        site.view("a", reader="ann")
        site.click("a", reader="ann")
    assert scores(site, "most-impressed") == {"a": 2}
    assert scores(site, "most-clicked") == {"a": 1}
    assert site.state.totals.counts["views"] == site.state.totals.counts["clicks"] == 4


def test_a_repeated_event_id_counts_once(site):
    site.view("a", times=3, event_id="e1")
    assert scores(site, "most-impressed") == {"a": 1}
    assert site.state.totals.counts["duplicates"] == 2


def test_readers_are_bounded_in_number_and_in_time():
    site = Site(max_readers=100)
    site.visit("a", times=250)
    assert (len(site.state.readers.numbers), site.state.readers.evictions) == (100, 150)
    site.now += 15 * DAY
    # So few events may yet be strays.
    site.view("a", reader="ann", times=10)
    assert len(site.state.readers) == 100
    site.view("b", reader="ann")
    assert list(site.state.readers.numbers) == ["ann"]


def test_engaged_time_marks_an_article_as_read_whose_view_came_before_consent(site):
    site.view("a")
    site.engage("a", "dwell", reader="ann", seconds=5)
    assert (site.ask(reader="ann"), scores(site, "most-read")) == ([], {"a": 1})
