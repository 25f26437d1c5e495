import re
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from support.experiment_trials import Trial, bandit_shares, declares_a_winner, one_loop
from support.kit import Site
from support.servers import serving

from edgerec.domain.errors import UserError
from edgerec.domain.events import Served
from edgerec.domain.times import DAY, HOUR, MINUTE
from edgerec.engine import Engine
from edgerec.formats.capture import Capture, ReadOptions
from edgerec.formats.config import parse_config
from edgerec.reports.experiments import GetExperiments

ARMS = {"most": {"share": 90, "strategy": "popular"}, "few": {"share": 10, "strategy": "newest"}}


def running(arms=ARMS, **experiment):
    return Site(engine=Engine(parse_config({"experiments": {"test": {"arms": arms, **experiment}}})))


def results(site):
    return site.report(GetExperiments)["experiments"][0]


def test_arms_are_stable_across_a_restart_and_true_to_their_shares():
    site = running()
    site.publish("a")
    before = [site.answer(reader=str(reader)).strategy for reader in range(10_000)]
    site.now += DAY
    site.restart()
    assert [site.answer(reader=str(reader), device="phone").strategy for reader in range(10_000)] == before
    assert 900 <= Counter(before)["newest"] <= 1100


def test_only_its_own_publisher_and_widget_take_part_and_no_named_strategy():
    site = running(publisher="news", widget="box")
    other = Site("other", site.engine)
    for each in (site, other):
        each.publish("a")
    assert site.answer(widget="box").arm
    assert site.answer().arm is site.answer("popular", widget="box").arm is other.answer(widget="box").arm is None


def test_an_arms_settings_hold_for_filler_too():
    site = running({"narrow": {"sections": "same", "fresh_for": "24h"}, "wide": {"sections": "other"}})
    site.publish("page", "near", category="sport")
    site.publish("far", category="world")
    site.publish("yesterday", category="sport", published_at=site.now - 30 * HOUR)
    answers = [site.answer(reader=str(reader), article="page") for reader in range(20)]
    lists = {(answer.arm.split("~")[1], *(offer.id for offer in answer.offers)) for answer in answers}
    assert lists == {("narrow", "near"), ("wide", "far")}


def test_the_measures_of_two_visits():
    site = running({"only": {"share": 1e6}, "none": {"share": 1e-6}})
    site.publish("a", "b", "c")
    site.view("a", reader="ann")
    site.serve(reader="ann", article="a")
    site.now += 2 * MINUTE
    site.click("b", reader="ann")
    site.view("b", reader="ann")
    site.serve(reader="ann", article="b")
    site.now += HOUR
    site.view("c", reader="ann")
    arm = results(site)["arms"][0]
    assert [arm[key] for key in ("ctr", "bounce_rate", "seconds_on_site", "articles_per_visit")] == [0.5, 0.5, 60, 1.5]
    assert (arm["readers"], arm["ctr_interval"]) == (1, None)


def test_a_split_that_is_off_is_warned_of():
    site = running()
    site.publish("a")
    for reader in map(str, range(3000)):
        site.serve(reader=reader)
    assert results(site)["warning"] is None
    for reader in map(str, range(3000, 6000)):
        if site.answer(reader=reader).strategy == "popular":
            site.serve(reader=reader)
    assert "split is off" in results(site)["warning"]
    assert results(site)["verdict"].startswith("Do not trust these figures")


def test_watching_all_along_finds_a_real_winner_and_seldom_a_false_one():
    assert sum(bool(declares_a_winner(seed, readers=1500)) for seed in range(20)) <= 1
    assert declares_a_winner(0, lift=2) == "b"


def test_the_bandit_moves_to_the_better_arm_and_follows_a_swap():
    assert min(bandit_shares(seed=0)) > 0.8


def test_the_bandit_splits_by_kind_of_reader_where_that_helps():
    trial, ctrs = Trial(0, "bandit"), {"phone": {"a": 0.08, "b": 0.04}, "desk": {"a": 0.04, "b": 0.07}}
    arms = [(device, trial.request(number, ctrs[device], device)) for number in range(10_000) for device in ctrs]
    last = Counter(arms[-4000:])
    assert min(last["phone", "a"], last["desk", "b"]) > 1700


async def test_in_a_closed_loop_blend_finds_a_strong_article_that_most_clicked_never_does():
    (_, blend), (_, most_clicked) = [await one_loop(0, name, hours=8) for name in ("blend", "most-clicked")]
    assert blend < most_clicked


async def test_a_click_finds_its_arm_by_request_id_and_arms_are_on_the_leaderboard(tmp_path):
    async with serving(tmp_path, experiments={"test": {"arms": ARMS}}) as api:
        await api.send({"article": "a"})
        answers = [await api.get("/v1/recommend") for _ in range(100)]
        few = [answer["request_id"] for answer in answers if answer["strategy"] == "newest"]
        await api.send({"type": "click", "article": "a", "request_id": few[0]})
    async with serving(tmp_path) as api:
        rows = (await api.get("/v1/contest"))["arms"]
        assert [(row["arm"], row["requests"], row["clicks"]) for row in rows] == [
            ("few", len(few), 1),
            ("most", 100 - len(few), 0),
        ]
        assert (await api.get("/v1/experiments"))["experiments"][0]["mode"] == "ended"


def test_a_bandit_learns_from_a_journal_whose_clicks_carry_no_counts():
    site = Site(engine=Engine(parse_config({"experiments": {"test": {"mode": "bandit", "arms": ARMS}}})))
    site.publish("a")
    for reader in map(str, range(400)):
        is_liked = site.answer(reader=reader).strategy == "newest"
        site.serve(reader=reader)
        site.click("a", times=is_liked, reader=reader)
    assert site.state.experiments.shares("test")["few"] > 0.9
    assert "no winner is named. few gets the most now, 9" in results(site)["verdict"]


@pytest.mark.parametrize("sends_ids", [True, False])
async def test_a_bandit_has_the_same_shares_when_its_answers_were_lost(tmp_path, sends_ids):
    tables = {"experiments": {"test": {"mode": "bandit", "arms": ARMS}}}

    async def shares(api):
        return [arm["share"] for arm in (await api.get("/v1/experiments"))["experiments"][0]["arms"]]

    async with serving(tmp_path / "data", **tables) as api:
        await api.send({"article": "a"})
        for reader in range(320):
            answer = await api.get("/v1/recommend", reader=f"r{reader}")
            if answer["strategy"] == "newest":
                request_id = answer["request_id"] if sends_ids else None
                await api.send({"type": "click", "article": "a", "reader": f"r{reader}", "request_id": request_id})
        before = await shares(api)
        engine = Engine(parse_config(tables))
        for event in Capture([tmp_path / "data"], ReadOptions(window=1)):
            if not isinstance(event, Served):
                engine.apply(event)
    assert max(before) > 0.9
    assert list(engine.publisher("news").experiments.shares("test").values()) == before


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ({"one": {"arms": ARMS}, "two": {"arms": ARMS, "publisher": "news"}}, "claim the same requests"),
        ({"one": {"arms": {"a": {}}}}, "length >= 2"),
        ({"one": {"arms": {"a": {}, "b": {"half_life": "1h"}}}}, "no setting `half_life`"),
        ({"one": {"arms": {"a": {}, "b": {"strategy": "best"}}}}, "no strategy 'best'"),
        ({"a.b": {"arms": ARMS}}, "regex"),
    ],
)
def test_a_bad_experiment_is_named(tables, message):
    with pytest.raises(UserError, match=message):
        Engine(parse_config({"experiments": tables}))


def test_every_config_example_in_the_docs_loads():
    pages = (Path(__file__).parents[2] / "docs").glob("*.md")
    examples = [text for page in pages for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.S)]
    assert examples
    for example in examples:
        Engine(parse_config(tomllib.loads(example)))


def test_a_request_from_a_page_that_is_no_article_is_not_an_article_read():
    site = running({"only": {"share": 1e6}, "none": {"share": 1e-6}})
    site.publish("a")
    site.serve(reader="ann")
    site.view("a", reader="ann")
    arm = results(site)["arms"][0]
    assert (arm["bounce_rate"], arm["articles_per_visit"]) == (1, 1)
