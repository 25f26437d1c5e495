import json
from math import log2
from types import SimpleNamespace

import pytest
from support.kit import T0
from support.servers import edgerec

from edgerec.domain.events import ArticleUpdate, Click, Shown, View
from edgerec.domain.times import DAY, MINUTE
from edgerec.engine import Engine
from edgerec.offline.evaluate import Evaluation
from edgerec.offline.fold import Fold
from edgerec.offline.shown_lists import marks_of


class Alphabetical(Engine):
    """Ranks `popular` from a to z and others from z to a, and notes each request with the events seen by then."""

    def __init__(self):
        super().__init__()
        self.seen, self.asked = [], []

    def apply(self, event):
        self.seen.append(event)
        super().apply(event)

    def recommend(self, publisher, request, now):
        self.asked.append((request, list(self.seen)))
        return SimpleNamespace(ids=sorted(request.articles, reverse=request.strategy != "popular"))


def shown(minutes, reader, articles, **fields):
    return Shown(publisher="news", time=T0 + minutes * MINUTE, reader=reader, articles=tuple(articles), **fields)


def click(minutes, reader, article, **fields):
    return Click(publisher="news", time=T0 + minutes * MINUTE, reader=reader, article=article, **fields)


def scored(events, engine=None, strategies=("popular",), every=1, warm_up=0):
    evaluation = Evaluation(Fold(engine or Alphabetical()), strategies, every, warm_up)
    evaluation.run(events, lambda *_: None)
    return evaluation.report("popular").shown_lists


@pytest.mark.parametrize(
    ("ranked", "clicked", "marks"),
    [
        ("abcd", "a", (1, 1, 1)),
        ("abcd", "c", (1 / 3, 1 / 3, 1 / 2)),
        ("abcd", "ac", (3 / 4, 1, 1.5 / (1 + 1 / log2(3)))),
        ("ab", "c", (1 / 6, 1 / 4, 1 / log2(5))),
        ("", "a", (1 / 2, 1 / 4, 1 / log2(5))),
        ("xab", "a", (1, 1, 1)),
    ],
)
def test_marks_by_hand(ranked, clicked, marks):
    assert marks_of(ranked, "abcd", clicked) == pytest.approx(marks)


def test_lists_weigh_the_same_and_gains_are_paired():
    events = [shown(0, "ann", "ba"), click(1, "ann", "a"), shown(2, "bob", "edcba"), click(3, "bob", "d")]
    report = scored(events, strategies=("popular", "blend"))
    popular, blend = report.strategies.values()
    assert (report.cases, report.readers, popular.auc, popular.mrr, popular.auc_gain) == (2, 2, 0.625, 0.625, 0)
    assert (blend.auc, blend.auc_gain, blend.mrr_gain) == (0.375, -0.25, -0.125)
    assert (popular.auc_interval, blend.auc_gain_interval) == ([0.25, 1], [-1, 0.5])


@pytest.mark.parametrize(
    ("later", "cases"),
    [
        ([click(30, "ann", "a")], 1),
        ([click(1, "ann", "a"), click(2, "ann", "a")], 1),
        ([shown(1, "ann", "xy", widget="other"), click(2, "ann", "a")], 1),
        ([], 0),
        ([click(31, "ann", "a")], 0),
        ([click(1, "bob", "a")], 0),
        ([click(1, "ann", "x")], 0),
        ([click(1, "ann", "a", widget="other")], 0),
        ([click(1, "ann", "a"), click(2, "ann", "b")], 0),
        ([shown(1, "ann", "xy"), click(2, "ann", "a")], 0),
        ([shown(1, None, "xy"), click(2, None, "x")], 0),
    ],
)
def test_which_lists_are_cases(later, cases):
    assert scored([shown(-20, "cy", "z"), shown(0, "ann", "ab"), *later]).cases == cases


def test_a_list_is_asked_before_the_engine_sees_it():
    engine, before = Alphabetical(), View(publisher="news", time=T0, article="a")
    scored([before, shown(1, "ann", "ab", widget="top", device="mobile"), click(1, "ann", "a", widget="top")], engine)
    [(request, seen)] = engine.asked
    assert (request.reader, request.widget, request.device, seen) == ("ann", "top", "mobile", [before])


def test_the_order_given_tells_neither_the_order_shown_nor_that_of_ids():
    def orders(articles):
        engine = Alphabetical()
        scored([event for n in range(60) for event in (shown(n, "ann", articles), click(n, "ann", "a"))], engine)
        return [request.articles for request, _ in engine.asked]

    assert orders("abc") == orders("cab")
    assert len(set(orders("abc"))) == 6


def test_an_article_may_be_shown_and_clicked_under_different_names():
    address = "https://news.example/a"
    update = ArticleUpdate(publisher="news", time=T0, article="a", url=address)
    assert scored([update, shown(1, "ann", [address, "b"]), click(2, "ann", "a")]).strategies["popular"].auc == 1


def test_warm_up_sampling_and_refusal():
    minutes = [*range(10), 1000 * 365 * DAY // MINUTE]
    events = [event for n in minutes for event in (shown(n, "ann", "ab"), click(n, "ann", "a"))]
    assert [scored(events).cases, scored(events, warm_up=4 * MINUTE).cases, scored(events, every=4).cases] == [10, 6, 3]


@pytest.mark.parametrize(("kinds", "cases"), [("shown click", (0, 1)), ("view", (1, 0)), ("shown click view", (1, 1))])
def test_the_command_scores_whichever_tasks_have_cases(tmp_path, kinds, cases):
    events = [
        {"type": "view", "article": "x"},
        {"type": "shown", "articles": ["a", "b"]},
        {"type": "click", "article": "a"},
        {"type": "view", "article": "a"},
    ]
    common = {"publisher": "news", "reader": "ann", "time": T0}
    (tmp_path / "log.jsonl").write_text("\n".join(json.dumps(e | common) for e in events if e["type"] in kinds))
    command = ("evaluate", tmp_path / "log.jsonl", "--warm-up", "0", "--strategy", "blend")
    table, report = edgerec(*command).stdout, json.loads(edgerec(*command, "--json").stdout)
    assert ("Hit rate" in table, "nDCG" in table) == cases
    assert (report["cases"], report["shown_lists"]["cases"]) == cases
    assert ("blend" in report["strategies"], "blend" in report["shown_lists"]["strategies"]) == cases
