"""Trend scores and the way round the feedback trap, on seeded simulations."""

import numpy as np
import pytest
from support.kit import Site
from support.trend_trials import BIAS, correlations, front_page, only_on_mobile, scored, twice_as_good_in_the_last_slot

from edgerec.domain.times import DAY, HOUR, MINUTE
from edgerec.features.position_bias import trend
from edgerec.reports.trends import GetTrends


@pytest.mark.parametrize(
    ("clicks", "expected", "k", "result"), [(1100, 1000, 0, 0.1), (9, 10, 0, -0.1), (1, 0.1, 0, 9), (1, 0.1, 10, 0.089)]
)
def test_the_worked_values(clicks, expected, k, result):
    assert trend(clicks, expected, k) == pytest.approx(result, abs=0.0005)


def test_trend_follows_appeal_better_than_raw_counts_do():
    runs = [correlations(seed) for seed in range(3)]
    found = {name: np.mean([run[name] for run in runs]) for name in runs[0]}
    assert found["trend"] > 0.9
    assert found["trend"] > max(found["clicks"], found["ctr"])


def test_the_position_curve_is_not_overstated_as_raw_ctr_is():
    rng = np.random.default_rng(0)
    (curve,) = scored(front_page(rng, rng.lognormal(0, 0.4, 50), 18_000))["curves"]
    first, *_, last = curve["positions"]
    assert first["ctr"] / last["ctr"] == pytest.approx(BIAS[0] / BIAS[-1], rel=0.25)
    assert first["raw_ctr"] / last["raw_ctr"] > 1.5 * BIAS[0] / BIAS[-1]


def test_an_article_twice_as_good_in_the_last_slot_comes_first():
    best = twice_as_good_in_the_last_slot(seed=0)
    assert (best["id"], best["trend"]) == ("0", pytest.approx(1, abs=0.35))


def test_one_that_works_only_on_mobile_trends_only_there():
    found = only_on_mobile(seed=0)
    assert found["mobile"] > 0.8
    assert abs(found["desktop"]) < 0.2


def rotate(site, clicks, lists=200, **fields):
    """Each article takes each slot in turn, and gets its clicks spread over them."""
    ids = list(clicks)
    for turn in range(len(ids)):
        order = ids[turn:] + ids[:turn]
        for _ in range(lists):
            site.show(*order, **fields)
        for position, article in enumerate(order, start=1):
            site.click(article, times=clicks[article], position=position, **fields)


def test_premium_articles_are_set_against_their_like(site):
    site.publish("p1", "p2", "p3", premium=True)
    rotate(site, {"p1": 5, "p2": 5, "p3": 8, "f1": 20, "f2": 20, "f3": 20, "f4": 20})
    report = scored(site.engine)
    assert report["articles"][0]["id"] == site.ask("trending")[0] == "p3"
    assert report["effects"]["premium"] == pytest.approx(-0.7, abs=0.06)


def test_a_fixed_k_is_used_as_given_and_history_is_by_hour():
    site = Site(trend_k=0)
    for _ in range(2):
        rotate(site, {"a": 33, "b": 30, "c": 27})
        site.now += HOUR
    report = scored(site.engine)
    assert [row["trend"] for row in report["articles"]] == pytest.approx([0.1, 0, -0.1], abs=0.005)
    assert [hour["clicks"] for hour in report["articles"][0]["history"]] == [99, 99]
    assert report["page"]["trend"] == pytest.approx(0, abs=0.005)


def test_a_click_that_names_no_position_finds_its_teaser_and_a_stray_one_is_left_out(site):
    for _ in range(50):
        site.show("a", "b", widget="box", device="phone")
    site.click("b", times=3)
    site.click("never shown", times=9)
    assert {row["id"]: row["clicks"] for row in scored(site.engine)["articles"]} == {"a": 0, "b": 3}


def test_widgets_past_the_bound_are_counted_together_until_old_ones_leave():
    site = Site(max_widgets=2)
    for widget in "abcd":
        site.show("x", widget=widget)
    assert [curve["widget"] for curve in scored(site.engine)["curves"]] == ["(other)", "a", "b"]
    site.now += 2 * DAY
    site.show("x", widget="e")
    assert [curve["widget"] for curve in scored(site.engine)["curves"]] == ["e"]
    assert site.state.evictions()["widget"] == 2


async def test_with_nothing_shown_it_says_that_it_has_no_data(api):
    await api.send({"type": "click", "article": "a", "position": 1})
    report = await api.get("/v1/trends")
    assert (report["articles"], "no data" in report["note"]) == ([], True)


@pytest.mark.parametrize("has_readers", [True, False])
def test_views_that_our_own_lists_cause_are_no_proof_of_quality(site, has_readers):
    for number in range(100):
        site.now += MINUTE
        ours = {"reader": str(number) if has_readers else None, "request_id": str(number)}
        site.show("pushed", **ours)
        site.click("pushed", position=1, **ours)
        site.view("pushed", previous="page", reader=ours["reader"])
        if number % 3 == 0:
            site.view("sought", previous="page")
    assert site.ask("popular", article="page") == ["pushed", "sought"]
    assert site.ask("blend", article="page") == ["sought", "pushed"]


def test_blend_explores_only_where_clicks_are_reported(site):
    for article in "abcdefgh":
        site.view(article, times=5)
    site.publish("new1", "new2", time=site.now + 1)
    site.now += 1

    def answers():
        return [site.answer(reader=str(number), exclude=("g", "h")) for number in range(1000)]

    assert {answer.offers[-1].id for answer in answers()} <= {*"abcdef"}
    site.show("a", request_id="r")
    site.click("a", request_id="r")
    tried = [answer for answer in answers() if answer.offers[-1].id.startswith("new")]
    assert len(tried) == pytest.approx(200, abs=40)


def test_an_old_article_keeps_its_clicks_as_it_does_its_showings(site):
    site.publish("old", published_at=site.now - 20 * DAY)
    rotate(site, {"old": 20, "a": 20, "b": 20})
    rows = site.report(GetTrends, limit=9)["articles"]
    assert [(row["clicks"], round(row["trend"], 2)) for row in rows] == [(60, 0)] * 3


def test_a_report_comes_in_steps_and_bears_events_between_them():
    site = Site()
    for number in range(30):
        site.now += HOUR // 4
        site.show(*(f"{number}-{slot}" for slot in range(20)), widget="w")
        site.click(f"{number}-0", widget="w", position=1)
    steps, count = GetTrends(publisher="news").steps(site.state, site.now), 0
    with pytest.raises(StopIteration) as end:
        while True:
            next(steps)
            count += 1
            site.now += HOUR // 4
            site.show("29-0", f"new{count}", widget=f"w{count}")
            site.publish(f"merged{count}", aliases=(f"28-{count}",))
    assert count > 20
    assert {row.id: row.clicks for row in end.value.value.articles}["27-0"] == 1
