import random
from collections import Counter, defaultdict
from datetime import datetime
from zoneinfo import ZoneInfo

import msgspec
import pytest
from support.kit import T0, Site, random_traffic

from edgerec.analytics import audience
from edgerec.domain.errors import NotFound
from edgerec.domain.events import Erasure, Merge, Tick, reader_hash
from edgerec.domain.state import dump
from edgerec.domain.times import DAY, HOUR, MINUTE, SECOND
from edgerec.engine.setting_back import set_back
from edgerec.kernels.audience_counts import MOST_SITES
from edgerec.reports.audience import GetAudience

NOON = T0 + 12 * HOUR


@pytest.fixture
def site():
    site = Site()
    site.now = NOON
    return site


def ask(site, **parameters):
    return site.report(GetAudience, **parameters)


def column(rows, name="views"):
    return {row.get("id") or row["name"]: row[name] for row in rows}


def test_a_publisher_with_no_traffic_has_empty_figures(site):
    assert ask(site) == {
        **{"period": "today", "readers_now": 0, "views": 0, "engaged_seconds": None, "recirculation": None},
        **{name: [] for name in ("articles", "rising", "sections", "authors", "referrers")},
        "views_by_minute": [0] * 30,
    }


def test_an_anonymous_reader_moves_on_and_leaves_after_five_minutes(site):
    site.view("a", 3, referrer="google.com")
    site.now += MINUTE
    site.view("b", previous="a")
    site.view("b", previous="b")
    assert column(ask(site)["articles"], "readers_now") == {"a": 2, "b": 1}
    site.now += 4 * MINUTE
    assert ask(site)["readers_now"] == 1
    # Nobody is left on that page, so this is a reader who had gone quiet.
    site.view("c", previous="a")
    site.engage("a", "dwell", 2, seconds=30)
    assert column(ask(site)["articles"], "readers_now") == {"a": 1, "b": 1, "c": 1}


def test_a_reader_with_an_id_counts_once_on_their_latest_page(site):
    site.view("a", reader="phone")
    site.now += SECOND
    site.view("b", reader="laptop")
    site.view("c", reader="laptop", time=site.now - MINUTE)
    assert column(ask(site, period="live")["articles"], "readers_now") == {"a": 1, "b": 1, "c": 0}
    site.send(Merge, reader="phone", alias="laptop")
    assert column(ask(site)["articles"], "readers_now") == {"a": 0, "b": 1, "c": 0}
    site.now += 10 * MINUTE
    assert ask(site)["readers_now"] == 0
    site.engage("b", "finish", reader="laptop")
    assert ask(site, article="b")["readers_now"] == 1


def test_live_goes_by_readers_and_the_other_periods_by_views(site):
    site.view("earlier", 5)
    site.now += 10 * MINUTE
    site.view("present", 2)
    assert list(column(ask(site, period="live")["articles"])) == ["present", "earlier"]
    assert list(column(ask(site, limit=1)["articles"])) == ["earlier"]


def test_several_reports_of_one_page_view_are_one_read(site):
    site.view("a", reader="r")
    site.engage("a", "finish", reader="r", seconds=40)
    site.engage("a", "dwell", reader="r", seconds=20)
    site.engage("a", "dwell", seconds=10)
    site.engage("a", "dwell", seconds=10, continued=True)
    site.engage("a", "dwell", seconds=999, is_timed=False)
    assert ask(site)["engaged_seconds"] == 40
    site.restart()
    site.engage("a", "dwell", reader="r", seconds=10)
    site.now += MINUTE
    site.view("a", reader="r")
    site.engage("a", "dwell", reader="r", seconds=30)
    assert ask(site)["engaged_seconds"] == 40


def test_recirculation_leaves_out_reloads_and_repeats_and_stays_a_share(site):
    site.view("a", 3)
    site.view("a", reader="r")
    site.view("b", 2, reader="r", previous="a")
    site.view("c", 2, previous="a", event_id="once")
    site.view("d", 3, previous="c")
    report = ask(site)
    assert column(report["articles"], "recirculation") == {"a": 0.5, "b": 0, "c": 1, "d": 0}
    assert report["recirculation"] == 0.3


def test_sections_authors_and_referrers(site):
    for referrer in ("https://www.google.com/search?q=x", "Google.com", "m.news.example", "/", None):
        site.view("a", referrer=referrer)
    site.view("b", reader="r", referrer="https://t.co/abc")
    site.view("b", previous="a", referrer="news.example")
    site.publish("a", url="https://www.news.example/a", category="sport", author="Ann Lee and Bo Kim")
    site.publish("b", category="world", author="Bo Kim")
    report = ask(site)
    assert column(report["sections"]) == {"sport": 5, "world": 2}
    assert column(report["authors"]) == {"Bo Kim": 7, "Ann Lee": 5}
    assert column(report["referrers"]) == {"Internal": 3, "google.com": 2, "Direct": 1, "t.co": 1}
    one = ask(site, article="http://news.example/a?utm_source=x")
    assert (one["views"], column(one["articles"]), column(one["sections"])) == (5, {"a": 5}, {"sport": 5})
    assert column(one["referrers"]) == {"Internal": 2, "google.com": 2, "Direct": 1}


def test_an_unread_article_has_a_row_and_an_unknown_one_is_not_found(site):
    site.publish("a", title="Unread")
    site.rule("pin", article="a")
    [row] = ask(site, article="a")["articles"]
    assert (row["title"], row["views"], row["pinned"], row["blocked"]) == ("Unread", 0, True, False)
    with pytest.raises(NotFound):
        ask(site, article="b")


def test_only_clear_growth_is_rising(site):
    for minute in range(30):
        site.now = NOON + minute * MINUTE
        site.view("steady", 50)
        site.view("breaking", 8 if minute >= 20 else 2)
        site.view("stray", minute in (25, 28))
    assert column(ask(site)["rising"], "growth") == {"breaking": 4}


def test_merged_articles_add_up(site):
    site.view("https://news.example/a", 2, referrer="t.co")
    site.engage("https://news.example/a", "dwell", seconds=30)
    site.view("7", 3, referrer="t.co")
    site.view("b", previous="https://news.example/a")
    site.publish("7", url="https://news.example/a", title="One")
    for period in ("live", "week"):
        report = ask(site, period=period, article="7")
        assert [report[name] for name in ("views", "readers_now", "engaged_seconds", "recirculation")] == [
            5,
            4,
            30,
            0.2,
        ]
        assert column(ask(site, period=period)["articles"]) == {"7": 5, "b": 1}


def test_an_erased_reader_still_counts_but_their_referrer_has_no_name(site):
    site.view("a", reader="r", referrer="r.example")
    site.view("a", reader="other", referrer="t.co")
    site.send(Erasure, hash=reader_hash("news", "r"))
    assert column(ask(site)["referrers"]) == {"Other": 1, "t.co": 1}


@pytest.mark.parametrize("step", [3 * HOUR, 13 * HOUR, 400 * DAY])
@pytest.mark.parametrize("has_saved_state", [True, False])
def test_a_wrong_clock_that_is_put_right_loses_nothing(site, step, has_saved_state):
    site.send(Tick)
    site.view("a", 20)
    site.send(Tick, time=NOON + step, clock="step")
    site.view("b", 5, time=NOON + step)
    if has_saved_state:
        site.send(Tick, clock="step")
    else:
        set_back(site.state, NOON)
    for period in ("live", "today"):
        assert column(ask(site, period=period)["articles"]) == {"a": 20, "b": 5}
    assert ask(site)["readers_now"] == 25


def test_a_snapshot_from_before_the_audience_gives_its_views(site):
    site.view("a", 4, time=NOON - DAY)
    site.view("a", 2)
    saved = dump(site.state)
    del saved["audience"]
    site.engine.load(msgspec.msgpack.encode({"news": saved}))
    assert (ask(site)["views"], ask(site)["recirculation"], ask(site)["referrers"]) == (2, None, [])
    site.view("a", 2)
    site.view("b", previous="a")
    site.restart()
    [a, _] = ask(site, period="week")["articles"]
    assert (a["views"], a["recirculation"]) == (8, 0.5)


def test_past_its_bounds_it_keeps_the_totals_and_the_leaders(monkeypatch):
    monkeypatch.setattr(audience, "DAY_ROWS", 2000)
    site = Site()
    for number in range(8000):
        site.view(f"archive-{number}", referrer=f"spam-{number}.example")
        site.view("lead" if number < 6000 else "late", referrer="t.co")
    report, counts = ask(site, limit=2), site.state.audience
    assert (report["views"], column(report["articles"])) == (16000, {"lead": 6000, "late": 2000})
    assert column(report["referrers"]) == {"t.co": 8000, "Other": 8001 - MOST_SITES}
    assert [(day.size <= 2002, len(day.sites)) for day in counts.days.counts.values()] == [(True, MOST_SITES + 1)]
    assert len(counts.sites) < 6000
    for _ in range(10):
        site.now += DAY
        site.send(Tick)
    assert (counts.days.counts, counts.minutes.counts, counts.sites, counts.anonymous.size) == ({}, {}, {}, 1)


def test_a_restart_and_reports_change_no_later_figure():
    steady, restarted = Site(), Site()
    for count, event in enumerate(random_traffic(random.Random(1), 3000, step=5000)):
        for site in (steady, restarted):
            site.engine.apply(event)
            site.now = site.state.now
        if count % 500 == 250:
            ask(restarted)
            restarted.restart()
    for period in ("live", "week"):
        assert ask(steady, period=period) == ask(restarted, period=period)


def test_events_may_come_between_a_report_s_steps(site):
    for number in range(5000):
        site.view(f"a{number}")
    for count, _ in enumerate(GetAudience(publisher="news", period="week").steps(site.state, site.now)):
        site.view(f"b{count}", reader=f"r{count}", referrer=f"s{count}.example")
        site.publish(f"c{count}", aliases=(f"a{count}",))


class Model:
    """Keeps every event, and counts them all for each question."""

    def __init__(self, zone):
        self.zone, self.views, self.onward, self.timed = zone, [], [], []
        # Each anonymous reader's page and time. By id: the same, and when they were last active.
        self.anonymous, self.pages, self.active = [], {}, defaultdict(int)

    def view(self, time, article, reader, previous, referrer):
        self.views.append((time, article, "Internal" if previous else referrer or "Direct"))
        page, opened = self.pages.get(reader, (None, 0))
        is_in_visit = time - opened <= 30 * MINUTE
        source = previous or (page if is_in_visit and time >= opened else None)
        if source not in (None, article) and not (is_in_visit and page == article):
            self.onward.append((time, source))
        if reader and time >= opened:
            self.pages[reader] = article, time
        self.act(time, article, reader, previous)

    def act(self, time, article, reader, left):
        if reader:
            self.active[reader] = max(self.active[reader], time)
            return
        slot = time // (10 * SECOND)
        if there := [each for each in self.anonymous if each[0] == left and slot - 30 < each[1] <= slot]:
            self.anonymous.remove(max(there))
        self.anonymous.append((article, slot))

    def figures(self, period, now, only):
        def counted(events):
            return [each for each in events if only in (None, each[1]) and self.is_in(period, each[0], now)]

        first = now // (10 * SECOND) - 29
        readers = [page for page, slot in self.anonymous if slot >= first]
        for reader, (page, opened) in self.pages.items():
            if self.active[reader] // (10 * SECOND) >= first and now - opened <= 30 * MINUTE:
                readers.append(page)
        views, timed = counted(self.views), [seconds for *_, seconds in counted(self.timed)]
        followed = Counter(each[1] for each in views) & Counter(each[1] for each in counted(self.onward))
        minutes = Counter(time // MINUTE for time, article, _ in self.views if only in (None, article))
        return {
            "readers_now": sum(only in (None, page) for page in readers),
            "views": len(views),
            "engaged_seconds": round(sum(timed) / len(timed), 1) if timed else None,
            "recirculation": round(followed.total() / len(views), 4) if views else None,
            "views_by_minute": [minutes[now // MINUTE - 29 + at] for at in range(30)],
            "referrers": dict(Counter(each[2] for each in views)),
        }

    def is_in(self, period, time, now):
        if period == "live":
            return now // MINUTE - time // MINUTE < 30
        today, day = (datetime.fromtimestamp(each / SECOND, self.zone).date() for each in (now, time))
        return (today - day).days < (1 if period == "today" else 7)


@pytest.mark.parametrize(("seed", "zone"), [(1, "UTC"), (2, "Europe/Berlin"), (3, "America/Sao_Paulo")])
def test_it_agrees_with_a_naive_model(seed, zone):
    """Both of these zones change their clocks on the way, one of them at midnight."""
    rng, site, model = random.Random(seed), Site(timezone=zone), Model(ZoneInfo(zone))
    articles = [f"a{number}" for number in range(12)]
    site.publish(*articles)
    for count in range(1, 4001):
        site.now += rng.randrange(DAY) if count % 60 == 0 else rng.randrange(20 * SECOND)
        site.send(Tick)
        time = site.now - rng.choice([0] * 6 + [15 * SECOND, 4 * MINUTE, 20 * MINUTE, 3 * DAY])
        article, reader = rng.choice(articles), rng.choice([None, None, None, "r1", "r2", "r3"])
        if rng.random() < 0.8:
            previous, referrer = rng.choice([None, rng.choice(articles)]), rng.choice([None, "t.co", "bing.com"])
            site.view(article, time=time, reader=reader, previous=previous, referrer=referrer)
            model.view(time, article, reader, previous, referrer)
        else:
            site.engage(article, "dwell", time=time, seconds=(seconds := rng.randint(1, 200)))
            model.timed.append((time, article, seconds))
            model.act(time, article, None, article)
        if count % 700 == 0:
            site.restart()
        if count % 97 == 0:
            for period in ("live", "today", "week"):
                for only in (None, article):
                    report, expected = ask(site, period=period, article=only), model.figures(period, site.now, only)
                    report["referrers"] = column(report["referrers"])
                    assert {name: report[name] for name in expected} == expected
                assert report["articles"][0] in ask(site, period=period)["articles"] or not expected["views"]
