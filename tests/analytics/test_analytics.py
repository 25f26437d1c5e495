import pytest
from support.kit import T0, Site

from edgerec.analytics.latency import Latency
from edgerec.domain.times import DAY, HOUR, MINUTE
from edgerec.reports.contest import GetContest
from edgerec.reports.hours import GetHours


def hours(site, by="clicks", scope="all"):
    return site.report(GetHours, by=by, scope=scope)["hours"]


def by_team(site):
    return {row["team"]: (row["clicks"], row["ctr"]) for row in site.report(GetContest)["teams"]}


def test_click_share_and_continuity_match_the_papers_examples(site):
    for article, clicks in zip("abcdefghijk", [8, 5, 5, 3, 3, 3, 2, 2, 2, 1, 1], strict=True):
        site.click(article, times=clicks)
    site.now += HOUR
    for article in "abcdxy":
        site.click(article)
    site.now += 2 * HOUR
    site.click("a")
    first, second, empty, last = hours(site)
    assert (first["start"], first["total"]) == ("2017-10-02T00:00:00+00:00", 35)
    assert first["top"][0] == {"id": "a", "count": 8}
    assert first["share"] == pytest.approx(0.7714, abs=1e-4)
    assert [hour["jaccard"] for hour in (first, second, empty, last)] == [None, 0.5, None, None]
    assert (empty["total"], empty["top"], empty["share"]) == (0, [], None)


def test_the_contest_scope_holds_events_with_a_team(site):
    site.click("a", times=2)
    site.click("b", team="7")
    site.view("c", team="7")
    assert [hours(site, "clicks", scope)[0]["total"] for scope in ("all", "contest")] == [3, 1]
    assert hours(site, "views", "contest")[0]["top"] == [{"id": "c", "count": 1}]


def test_a_late_event_lands_in_its_own_hour_and_eight_days_are_kept(site):
    for _ in range(10 * 24):
        site.now += HOUR
        site.click("a")
    hours(site)
    site.click("late", times=2, time=site.now - 1)
    site.click("ancient", time=T0)
    assert len(hours(site)) == 192
    assert hours(site)[-2]["top"][0] == {"id": "late", "count": 2}


def test_hours_follow_the_publishers_time_zone():
    site = Site(timezone="Asia/Kolkata")
    site.click("a")
    site.now += 30 * MINUTE
    site.click("a")
    assert [hour["start"] for hour in hours(site)] == [
        "2017-10-02T05:00:00+05:30",
        "2017-10-02T06:00:00+05:30",
    ]


def test_a_click_goes_to_the_latest_list_that_held_it(site):
    site.publish("a", "b")
    site.serve("popular", reader="ann")
    site.serve("newest", reader="ann", exclude=("a",))
    site.click("a", reader="ann")
    site.click("a", reader="bob")
    site.now += 31 * MINUTE
    site.click("b", reader="ann")
    contest = site.report(GetContest)
    assert {row["strategy"]: row["ctr"] for row in contest["strategies"]} == {"popular": 1, "newest": 0}
    assert (contest["requests"], contest["clicks"], contest["ctr"]) == (2, 1, 0.5)


def test_rivals_are_scored_over_their_lists_and_never_without_one():
    site = Site(team=43)
    site.publish("a")
    site.serve(reader="ann")
    for _ in range(4):
        site.show("a", team="7")
    site.click("a", reader="ann", team="7")
    site.click("a", team="9")
    site.click("a", team="43")
    assert by_team(site) == {"43": (1, 1.0), "7": (1, 0.25), "9": (1, None)}


def test_teams_past_the_bound_are_counted_together():
    site = Site(max_teams=2)
    for team in "abcd":
        site.click("x", team=team)
    assert by_team(site) == {None: (0, None), "a": (1, None), "b": (1, None), "(other)": (2, None)}


def test_periods_join_when_the_gap_between_them_fills(site):
    for minutes in (0, 100, DAY // MINUTE, 50):
        site.view("a", time=T0 + minutes * MINUTE)
    assert site.state.totals.periods == [[T0, T0 + 100 * MINUTE], [T0 + DAY, T0 + DAY]]


def test_latency_percentiles_are_within_two_percent():
    latency = Latency()
    for microseconds in range(1, 1001):
        latency.add(microseconds * 1000)
    assert latency.summary() == pytest.approx({"p50_ms": 0.5, "p90_ms": 0.9, "p99_ms": 0.99}, rel=0.02)
