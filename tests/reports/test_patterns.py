"""The paper's analysis, on traffic whose answers can be worked out by hand."""

import json

import pytest
from support.kit import T0, Site
from support.servers import edgerec

from edgerec.domain.times import DAY, HOUR, MINUTE
from edgerec.experiments.statistics import wilson_interval
from edgerec.reports.contest import GetContest
from edgerec.reports.patterns import GetPatterns


def patterns(site, by="clicks"):
    return site.report(GetPatterns, by=by)


def test_a_week_has_167_pairs_in_the_publishers_time_zone():
    site = Site(timezone="America/Sao_Paulo")
    for hour in range(168):
        site.now = T0 + (3 + hour) * HOUR
        is_night_or_sunday = hour % 24 < 8 or hour >= 144
        site.click(f"a{hour}" if is_night_or_sunday else f"a{hour - hour % 24 + 7}")
    continuity = patterns(site)["continuity"]
    assert continuity["pairs"] == 167
    assert continuity["by_time_of_day"] == pytest.approx({"0-8": 0, "8-16": 6 / 7, "16-24": 6 / 7})
    assert (continuity["by_weekday"]["Mon"], continuity["by_weekday"]["Sun"]) == (16 / 23, 0)


def test_predicting_ability_of_clicks_and_of_views(site):
    for clicked, viewed in ("ab", "bb", "bb"):
        site.click(clicked)
        site.view(viewed)
        site.now += HOUR
    assert patterns(site)["predicting"] == {"from_clicks": 0.5, "from_views": 1}


def test_stayers_and_time_on_top(site):
    site.publish("a", title="Flood", published_at=T0 - DAY)
    for ranking in ("ab", "ba", "c", "ac", "c"):
        for rank, article in enumerate(ranking):
            site.click(article, times=2 - rank)
        site.now += HOUR
    site.now -= HOUR
    found = patterns(site)
    assert found["stayers"][0] == {
        "id": "a",
        "title": "Flood",
        "hours": 3,
        "first_hour": "2017-10-02T00:00:00+00:00",
        "last_hour": "2017-10-02T03:00:00+00:00",
        "ranks": [1, 2, 1],
        "created": "2017-10-01T00:00:00+00:00",
    }
    assert found["time_on_top"]["lengths"] == [{"hours": 1, "spells": 1}, {"hours": 2, "spells": 2}]


@pytest.mark.parametrize(("counts", "exponent"), [([60, 30, 20, 15, 12], 1), ([144, 36, 16, 9], 2), ([5, 5, 5], 0)])
def test_zipf_exponent(site, counts, exponent):
    for article, count in enumerate(counts):
        site.click(str(article), times=count)
    assert patterns(site)["zipf"] == pytest.approx(exponent)


def test_the_age_table_counts_a_page_once_in_each_band(site):
    site.publish("old", published_at=T0 - 400 * DAY)
    for days, views in ((0, 5), (1.5, 2)):
        site.view("a", times=views, time=T0 + int(days * DAY))
    site.view("b")
    site.view("old", times=2)
    bands = [(band["pages"], band["count"], band["share"]) for band in patterns(site, "views")["ages"]]
    assert bands == [(2, 6, 0.6), (1, 2, 0.2), *[(0, 0, 0)] * 5, (1, 2, 0.2)]


@pytest.mark.parametrize(("late_riser_lasts", "verdict"), [(True, "wins"), (False, "loses")])
def test_the_forecast_is_scored_honestly(site, late_riser_lasts, verdict):
    for hour in range(24):
        site.now = T0 + hour * HOUR
        for slot in range(6):
            site.click(f"{slot}-{hour if late_riser_lasts else 0}", times=5)
            site.click(f"{slot}-{hour + 1}", times=2, time=site.now + 59 * MINUTE)
    assert patterns(site)["forecast"]["verdict"] == verdict


def test_wilsons_interval():
    assert wilson_interval(10, 100) == pytest.approx([0.0552, 0.1744], abs=1e-4)
    assert wilson_interval(0, 0) is wilson_interval(2, 1) is None


def test_our_own_list_is_not_taken_for_a_rivals(site):
    site.publish("a")
    site.show(*site.serve(reader="ann", team="43"), reader="ann", team="43")
    assert [row["ours"] for row in site.report(GetContest)["teams"]] == [True]


async def test_the_report_of_a_data_folder_agrees_with_its_server(api, tmp_path):
    await api.send(*({"type": "click", "article": n % 9, "team": n % 2 or None} for n in range(40)))
    (ours,) = json.loads(edgerec("report", tmp_path / "data", "--json").stdout)["publishers"]
    for scope in ("all", "contest"):
        served = await api.get("/v1/patterns", scope=scope)
        assert served == {key: ours["scopes"][scope][key] for key in served}


def test_a_report_covers_more_than_eight_days_and_keeps_titles_as_text(tmp_path):
    title = "<script>$x^$[/b]\x1b"
    events = [{"type": "article", "article": "a", "title": title, "time": T0}]
    events += [{"type": "click", "article": "a", "time": T0 + hour * HOUR, "team": 1} for hour in range(240)]
    (tmp_path / "log.jsonl").write_text("\n".join(json.dumps({"publisher": title, **event}) for event in events))
    tables = edgerec("report", "log.jsonl", cwd=tmp_path).stdout
    assert "239 pairs" in tables
    assert "[/b]\ufffd" in tables
    assert "not a web page" in edgerec("report", "log.jsonl", "--html", "log.jsonl", cwd=tmp_path).stderr
    assert edgerec("report", "log.jsonl", "--html", "page.html", cwd=tmp_path).returncode == 0
    page = (tmp_path / "page.html").read_text()
    assert ("<script" in page, "&lt;script&gt;" in page, "\x1b" in page) == (False, True, False)
