"""Wrong clocks, stray dates, long stops, and retention with no traffic."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from support.faults import bytes_in, machine_clock
from support.kit import T0
from support.servers import becomes, edgerec, serving, until

from edgerec.domain.clock import wall_time
from edgerec.domain.events import Erasure, Tick, reader_hash
from edgerec.domain.times import DAY, HOUR, MINUTE, from_datetime
from edgerec.engine.leaps import MOST_EVENTS
from edgerec.reports.hours import GetHours

EXPERIMENT = {"test": {"arms": {"a": {}, "b": {}}}}


@pytest.fixture
def clock():
    with machine_clock() as clock:
        yield clock


async def fill(api, **stamp):
    await api.send(*({"article": f"a{number % 7}", "reader": f"reader-{number}", **stamp} for number in range(300)))
    await api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "a0", "end": "7d"})


def hourly(site):
    return [hour["total"] for hour in site.report(GetHours, by="views")["hours"] if hour["total"]]


async def assert_whole(api, views):
    stats, hours = await api.get("/v1/stats"), (await api.get("/v1/hours", by="views"))["hours"]
    assert (stats["readers"], stats["views"], len(stats["periods"])) == (300, views, 1)
    assert sum(hour["total"] for hour in hours) == views
    assert len(hours) <= 2
    assert [rule["in_force"] for rule in (await api.get("/v1/rules"))["rules"]] == [True]
    assert sorted(await api.ask(strategy="popular", limit=5)) == ["a1", "a2", "a3", "a4", "a5"]


@pytest.mark.parametrize("error", [30 * DAY, 9 * HOUR, -30 * DAY])
@pytest.mark.parametrize("restarts", [False, True])
async def test_a_wrong_clock_loses_nothing_and_heals(tmp_path, clock, error, restarts):
    async with serving(tmp_path) as api:
        await fill(api)
        if not restarts:
            clock.error = error
            await api.send({"article": "a0"})
            assert (await api.get("/v1/stats"))["readers"] == 300
            await api.send({"article": "new"})
            clock.error = 0
            await assert_whole(api, 302)
    if restarts:
        clock.error = error
        async with serving(tmp_path) as api:
            await api.send({"article": "a0"}, {"article": "new"})
    clock.error = 0
    async with serving(tmp_path) as api:
        await assert_whole(api, 302)
        assert "new" in await api.ask(limit=20)


async def test_one_event_far_ahead_on_the_events_clock_loses_nothing(tmp_path):
    async with serving(tmp_path, {"clock": "events"}) as api:
        await fill(api, time=T0)
        await api.send({"article": "a0", "time": T0 + 30 * DAY})
        assert (await api.get("/v1/stats"))["readers"] == 300
        await api.send({"article": "a0", "time": T0 + MINUTE})
        await api.send({"article": "a0"})
        await assert_whole(api, 303)


@pytest.mark.parametrize("ahead", [3 * DAY, 900 * DAY])
@pytest.mark.parametrize("has_catalogue", [False, True])
async def test_a_stray_first_event_on_the_events_clock_heals(tmp_path, ahead, has_catalogue):
    async with serving(tmp_path, {"clock": "events"}) as api:
        if has_catalogue:
            await api.send({"type": "article", "article": "a1", "title": "Flood"})
        await api.send({"article": "a1", "time": T0 + ahead})
        await fill(api, time=T0)
        await api.send({"article": "a0"})
        await assert_whole(api, 302)
    async with serving(tmp_path, {"clock": "events"}) as api:
        await assert_whole(api, 302)


async def test_on_the_wall_clock_late_events_do_not_redate_the_first(api):
    await api.send({"article": "a"})
    await api.send(*[{"article": "a", "time": wall_time() - 9 * HOUR}] * 5)
    assert [hour["total"] for hour in (await api.get("/v1/hours", by="views"))["hours"] if hour["total"]] == [5, 1]


@pytest.mark.parametrize("error", [30 * DAY, 5 * HOUR])
async def test_a_machine_that_boots_ahead_and_is_put_right_hours_later_loses_nothing(tmp_path, clock, error):
    # From the middle of an hour, so that no view is near the edge of one.
    clock.passed = HOUR // 2 - wall_time() % HOUR
    async with serving(tmp_path) as api:
        await fill(api)
    clock.error = error
    for _ in range(2):
        async with serving(tmp_path) as api:
            for _ in range(4):
                await api.send({"article": "new"})
                clock.passed += HOUR
                await api.service.timekeeper.tick()
    async with serving(tmp_path) as api:
        clock.error = 0
        await api.send({"article": "a0"})
        hours = [hour["total"] for hour in (await api.get("/v1/hours", by="views"))["hours"]]
        assert (hours, (await api.get("/v1/stats"))["readers"]) == ([301, *[1] * 8], 300)
        assert [view["id"] for view in (await api.get("/v1/readers/reader-8"))["views"]] == ["a1"]
        assert {*await api.ask(limit=20)} == {"new", "a1", "a2", "a3", "a4", "a5", "a6"}
    (analysis,) = json.loads(edgerec("report", tmp_path, "--json").stdout)["publishers"]
    assert [hour["total"] for hour in analysis["scopes"]["all"]["hours"]] == hours


@pytest.mark.parametrize("kind", ["wall", "events"])
async def test_a_report_on_the_folder_takes_back_what_the_server_did(tmp_path, clock, kind):
    stamp, stray = ({}, {}) if kind == "wall" else ({"time": T0}, {"time": T0 + 30 * DAY})
    async with serving(tmp_path, {"clock": kind}) as api:
        await fill(api, **stamp)
        clock.error = 30 * DAY
        await api.send({"article": "a0", **stray})
        clock.error = 0
        await api.send({"article": "a0", **stamp})
        clock.passed += 3 * HOUR
        await api.service.timekeeper.tick()
    (analysis,) = json.loads(edgerec("report", tmp_path, "--json").stdout)["publishers"]
    hours = [hour["total"] for hour in analysis["scopes"]["all"]["hours"]]
    assert (sum(hours), len(hours) <= 2) == (302, True)


@pytest.mark.parametrize("by_clock", [False, True])
def test_an_erasure_drops_the_saved_state_and_the_leap_still_heals(site, by_clock):
    site.visit("a", times=20)
    site.view("a", reader="ann-4f9c")
    site.now = T0 + 30 * DAY
    if by_clock:
        site.send(Tick, clock="step")
    site.view("b", times=2)
    site.send(Erasure, hash=reader_hash("news", "ann-4f9c"))
    assert (site.state.leaps.pending.undo, b"ann-4f9c" in site.engine.dump()) == (None, False)
    site.now = T0 + MINUTE
    if by_clock:
        site.send(Tick, clock="step")
    site.view("a", times=2)
    assert (hourly(site), len(site.state.readers), site.state.totals.periods) == ([25], 20, [[T0, T0 + MINUTE]])
    assert (site.state.now, sorted(site.ask())) == (T0 + MINUTE, ["a", "b"])


@pytest.mark.parametrize(("by_clock", "views"), [(False, 12), (True, MOST_EVENTS)])
def test_traffic_soon_frees_the_saved_state(site, by_clock, views):
    site.visit("a", times=2000)
    before = len(site.engine.dump())
    site.now += 8 * DAY
    if by_clock:
        site.send(Tick, clock="stop")
    site.view("a", times=views)
    assert len(site.engine.dump()) < 1.5 * before


def test_lists_leave_on_time_while_a_leap_is_in_doubt(site):
    site.visit("a", "b")
    for hours, clock in ((100, "stop"), (102, "steady")):
        site.now = T0 + hours * HOUR
        site.send(Tick, clock=clock)
    site.serve(reader="ann-4f9c")
    assert b"ann-4f9c" in site.engine.dump()
    site.send(Tick, time=site.now + HOUR)
    assert b"ann-4f9c" not in site.engine.dump()


def test_stopping_every_night_does_not_put_off_retention(site):
    site.view("a", reader="ann")
    for day in range(1, 17):
        for hour in range(8):
            site.now = T0 + day * DAY + hour * HOUR
            site.send(Tick, clock="steady" if hour else "stop")
    assert not site.state.readers


def test_a_wrong_time_that_has_stood_for_over_a_day_is_set_back(site):
    site.visit("a", "b")
    site.rule("block", article="x", end="7d")
    site.publish("offer", expires_at=T0 + 7 * DAY)
    for hours in (0, 25, 26):
        site.now = T0 + 30 * DAY + hours * HOUR
        site.send(Tick, clock="steady" if hours else "step")
        site.visit("c", "x", times=10)
    assert not site.state.rules.by_id
    site.now = T0 + 27 * HOUR
    site.send(Tick, clock="step")
    site.visit("d", "x", times=50)
    assert "offer" in site.ask("newest")
    site.restart()
    assert site.ask("popular")[:2] == site.ask("most-read")[:2] == site.ask()[:2] == ["d", "c"]
    assert "x" not in site.ask(limit=20)
    assert sum(hour["total"] for hour in site.report(GetHours, by="views")["hours"]) == 160


async def test_after_weeks_away_it_catches_up_with_no_traffic(tmp_path, clock):
    async with serving(tmp_path, experiments=EXPERIMENT) as api:
        await fill(api)
        await api.ask(reader="reader-who-only-asked")
    (tmp_path / "snapshots/1.damaged").write_text("reader-1")
    clock.passed = 15 * DAY
    async with serving(tmp_path) as api:
        # For a day the clock may be wrong, and whoever is still held can be exported and erased.
        assert (await api.get("/v1/readers/reader-who-only-asked"))["experiment_arms"]
        await api.call("DELETE", "/v1/readers/reader-299?publisher=news&wait=true")
        assert b"reader-299" not in bytes_in(tmp_path)
        for _ in range(24):
            clock.passed += HOUR
            await api.service.timekeeper.tick()
        await until(lambda: b"reader-" not in bytes_in(tmp_path))
        assert (await api.get("/v1/stats"))["readers"] == 0
        assert (await api.call("GET", "/v1/readers/reader-who-only-asked?publisher=news"))[0] == 404
        await api.send({"article": "today"})
        assert (await api.ask(), (await api.get("/v1/rules"))["rules"]) == (["today"], [])
        assert len(list(tmp_path.glob("snapshots/*"))) == 2


async def test_retention_runs_while_the_server_is_idle(tmp_path):
    async with serving(tmp_path, defaults={"reader_lifetime": "1s"}, experiments=EXPERIMENT) as api:
        await fill(api)
        await api.ask(reader="reader-who-only-asked")
        last_event = (await api.get("/v1/stats"))["last_event"]
        await until(lambda: b"reader-" not in api.service.engine.dump())
        assert (await api.get("/v1/stats"))["last_event"] == last_event


async def test_history_that_is_sent_out_of_order_keeps_its_dates(api):
    now = wall_time()
    for hours in (100, 0, 99, 98, 97, 0, 96):
        await api.send({"article": "a", "time": now - hours * HOUR})

    async def totals():
        return [hour["total"] for hour in (await api.get("/v1/hours", by="views"))["hours"] if hour["total"]]

    await becomes(totals, [1, 1, 1, 1, 1, 2])


@pytest.mark.parametrize("kind", ["wall", "events"])
@pytest.mark.parametrize("time", ["1970-01-01T00:00:00+01:00", "1970-01-01T00:00:00-05:00", "1900-01-01"])
async def test_an_unset_date_is_refused(tmp_path, kind, time):
    async with serving(tmp_path, {"clock": kind}) as api:
        await api.send({"article": "a"})
        status, reply = await api.post({"article": "a", "time": time})
        assert (status, "unset date" in reply["error"], await api.ask()) == (400, True, ["a"])


def test_it_takes_two_stray_events_to_age_an_article(site):
    site.view("known")
    for article in ("known", "new"):
        site.view(article, time=T0 - 400 * DAY)
    site.restart()
    site.view("new")
    assert sorted(site.ask()) == ["known", "new"]
    site.view("known", time=T0 - 300 * DAY)
    assert (site.ask(), site.state.catalogue.get("known").first_seen) == (["new"], T0 - 300 * DAY)


@pytest.mark.parametrize(
    ("terms", "end"),
    [
        ({"end": "2017-10-02T18:00"}, "2017-10-02T18:00:00+02:00"),
        ({"end": "18:00"}, "2017-10-02T18:00:00+02:00"),
        ({"end": "1:30"}, "2017-10-03T01:30:00+02:00"),
        ({"start": "2017-10-28 22:00", "end": "06:00"}, "2017-10-29T06:00:00+01:00"),
        ({"end": "2017-10-02T18:00Z"}, "2017-10-02T20:00:00+02:00"),
    ],
)
async def test_a_rules_times_are_in_the_publishers_zone(tmp_path, terms, end):
    async with serving(tmp_path, {"clock": "events"}, defaults={"timezone": "Europe/Berlin"}) as api:
        await api.send(
            {"article": "a", "time": from_datetime(datetime(2017, 10, 2, 9, tzinfo=ZoneInfo("Europe/Berlin")))}
        )
        _, rule = await api.call("POST", "/v1/rules?publisher=news", json={"kind": "pin", "article": "a", **terms})
        assert rule["end"] == end


async def test_a_clock_that_is_behind_for_hours_is_not_believed(tmp_path, clock):
    async with serving(tmp_path) as api:
        await fill(api)
        clock.error = -30 * DAY
        await api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "a1", "end": "7d"})
        for _ in range(3):
            clock.passed += HOUR
            await api.send({"article": "new"})
            await api.service.timekeeper.tick()
        assert "set the clock" in (await api.get("/healthz"))["problems"][0]
        clock.error = 0
        totals = [hour["total"] for hour in (await api.get("/v1/hours", by="views"))["hours"]]
        assert (totals[-3:], sum(totals), (await api.get("/v1/stats"))["readers"]) == ([1, 1, 1], 303, 300)
        assert {*await api.ask(limit=20)} == {"new", "a2", "a3", "a4", "a5", "a6"}


async def test_time_runs_on_after_a_short_leap_is_taken_back(api, clock):
    await api.send({"article": "a"})
    for clock.error, step in ((125 * MINUTE, 0), (125 * MINUTE, 50 * MINUTE), (0, 0), *[(0, HOUR)] * 3):
        clock.passed += step
        await api.send({"article": "a"})
    assert [hour["total"] for hour in (await api.get("/v1/hours", by="views"))["hours"]][-3:] == [1, 1, 1]


@pytest.mark.parametrize(("ahead", "late", "hours"), [([11] * 50, 60, [360, 50]), ([960, 984], 2, [304])])
def test_late_events_outvote_strays_but_not_a_morning(site, ahead, late, hours):
    site.visit("a", times=300)
    for each in ahead:
        site.view("a", time=T0 + each * HOUR)
    site.view("a", times=late)
    site.now = site.state.now
    assert hourly(site) == hours


def test_a_backfilled_reader_leaves_on_time(site):
    site.view("a", reader="live")
    site.view("a", reader="gone", time=T0 - 13 * DAY)
    site.now += 2 * DAY
    site.view("a", times=2)
    assert list(site.state.readers.numbers) == ["live"]
