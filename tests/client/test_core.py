"""The client's logic, driven with no I/O."""

import json
import pickle
import subprocess
import sys

import pytest

from edgerec import Client, ClientError
from edgerec.client import Busy, Refused, Unavailable, fields
from edgerec.client.core import Core
from edgerec.client.delivery import BATCH_BYTES
from edgerec.client.steps import Pause, Response
from edgerec.domain import events
from edgerec.domain.requests import Request
from edgerec.domain.rules import Rule
from edgerec.formats.requests import CONTEXT_FIELDS, RANK_FIELDS
from edgerec.reports.calls import Refusal
from edgerec.reports.serving import UNSTORED

BUSY = Response(503, "7", b'{"error": "overloaded"}')
LIST = Response(200, "", b'{"request_id": "1", "strategy": "blend", "articles": []}')


class Driver:
    def __init__(self):
        self.now, self.bodies, self.pauses, self.queued = 0, [], [], []
        self.core = Core("http://recs", "news", 30, 0.2, self.queued.append, lambda _: None, lambda: self.now)

    def run(self, flow, *responses):
        """Once the responses run out, every batch is accepted."""
        responses, response = iter(responses), None
        try:
            while True:
                step = flow.send(response)
                if isinstance(step, Pause):
                    self.pauses.append(step.seconds)
                    self.now += step.seconds
                else:
                    self.bodies.append(json.loads(step.body))
                    response = next(responses, receipt())
                    self.now += 0 if response else step.timeout
        except StopIteration as end:
            return end.value

    def send(self, count, *responses, **options):
        return self.run(self.core.send(({"type": "view", "article": n} for n in range(count)), **options), *responses)

    def articles(self):
        return [[event["article"] for event in body] for body in self.bodies]


def receipt(*rejected):
    rejections = [{"index": index, "kind": kind, "reason": "why"} for index, kind in rejected]
    return Response(200, "", json.dumps({"accepted": 1, "rejected": rejections}).encode())


@pytest.fixture
def driver():
    return Driver()


def test_a_retry_has_the_same_ids_and_heeds_retry_after(driver):
    assert driver.send(2, None, BUSY, Response(502, "", b"<html>")).accepted == 2
    assert driver.bodies == [driver.bodies[0]] * 4 and len({each["event_id"] for each in driver.bodies[0]}) == 2
    assert [pause >= 7 for pause in driver.pauses] == [False, True, False]


def test_only_the_unstored_part_is_sent_again(driver):
    reply = driver.send(4, receipt((0, "bad field"), (2, UNSTORED), (3, UNSTORED)), receipt((1, "too old")))
    assert driver.articles() == [[0, 1, 2, 3], [2, 3]]
    assert (reply.accepted, [(each.index, each.kind) for each in reply.rejected]) == (
        2,
        [(0, "bad field"), (3, "too old")],
    )


@pytest.mark.parametrize("refusal", [Response(413, "", b"<html>"), Response(400, "", b'{"error": "too many"}')])
def test_a_batch_over_a_limit_is_split_in_order(driver, refusal):
    reply = driver.send(4, refusal, refusal, refusal)
    assert driver.articles() == [[0, 1, 2, 3], [0, 1], [0], [1], [2, 3]]
    assert (reply.accepted, [(each.index, each.kind) for each in reply.rejected]) == (3, [(0, "over a limit")])


def test_batches_are_bounded_in_count_and_size(driver):
    driver.send(2001)
    driver.run(driver.core.send([{"text": "x" * (BATCH_BYTES // 3)}] * 3 + [{"text": "x" * BATCH_BYTES}]))
    assert list(map(len, driver.bodies)) == [1000, 1000, 1, 2, 1, 1]


def test_giving_up_hands_back_the_unsent_events(driver):
    with pytest.raises(Busy) as caught:
        driver.send(1002, receipt(), *[BUSY] * 9)
    assert caught.value.unsent == driver.bodies[-1] and len(caught.value.unsent) == 2 and driver.now <= 30


def test_without_ids_only_a_refusal_to_store_is_retried(driver):
    with pytest.raises(Unavailable):
        driver.send(1, BUSY, None, add_ids=False)
    assert driver.bodies == [[{"type": "view", "article": 0, "publisher": "news"}]] * 2


def test_lookups_stop_asking_a_server_that_is_away(driver):
    def strategies(*responses):
        return [driver.run(driver.core.recommend(), response).strategy for response in responses]

    assert strategies(None, BUSY, None, LIST, LIST) == ["fallback"] * 5 and len(driver.bodies) == 3
    driver.now += 1
    assert strategies(None, LIST) == ["fallback"] * 2 and len(driver.bodies) == 4
    driver.now += 1
    assert strategies(LIST, None, LIST) == ["blend", "fallback", "blend"]
    assert strategies(*[Response(400, "", b'{"error": "no"}')] * 5, LIST)[-1] == "blend"


def test_a_failed_page_queues_its_view_under_the_same_id(driver):
    flow = driver.core.page([{"widget": "a"}, {}], article="flood", reader="r", limit=3, view=True)
    assert [(box.widget, box.articles) for box in driver.run(flow, None).boxes] == [("a", []), (None, [])]
    (view,) = map(json.loads, driver.queued)
    assert view.keys() == {"type", "publisher", "article", "reader", "time", "event_id"}
    assert view["event_id"] == driver.bodies[0]["event_id"]


def test_a_failed_ranking_keeps_the_given_order(driver):
    assert [each.id for each in driver.run(driver.core.rank(iter(["b", 1, "b"])), None).articles] == ["b", "1"]


def test_the_arguments_are_the_servers_fields():
    def public(struct):
        return set(struct.__struct_fields__) - set(getattr(struct, "INTERNAL", ()))

    for name in ("View", "Shown", "Click", "Engage", "Interest", "ArticleUpdate"):
        ours = getattr(fields, f"{name.removesuffix('Update')}Fields").__optional_keys__
        assert ours == public(getattr(events, name)) - {"article", "articles", "tag"}
    assert fields.RecommendFields.__optional_keys__ == public(Request) | {"publisher"}
    assert fields.BoxFields.__optional_keys__ == public(Request) - CONTEXT_FIELDS
    assert fields.RankFields.__optional_keys__ == {*RANK_FIELDS, "publisher"} - {"articles"}
    assert fields.RuleFields.__optional_keys__ == public(Rule) - {"kind"} | {"publisher"}


def test_a_mistake_in_a_call_raises_at_once():
    client = Client("127.0.0.1:1", "token")
    for mistake, words in (
        (lambda: client.view("a"), "name a publisher"),
        (lambda: client.view("a", publisher="news", raeder="r"), "unexpected argument 'raeder'"),
        (lambda: client.view(object(), publisher="news"), "cannot be sent"),
        (lambda: client.shown("abc"), "not one string"),
        (lambda: client.send({"type": "view"}), "a list of events"),
    ):
        with pytest.raises(TypeError, match=words):
            mistake()


@pytest.mark.parametrize("url", ["", "ftp://x", "http://u:p@x", "http://x:port", "http://a b", "http://[", "x/?a=1"])
def test_a_bad_address(url):
    with pytest.raises(ClientError, match="not an address"):
        Client(url, "token")


def test_errors_can_be_pickled():
    refused, busy = pickle.loads(pickle.dumps([Refused(Refusal("no"), 403), Busy("later", 7)]))
    assert (str(refused), refused.status, str(busy), busy.retry_after) == ("no", 403, "later", 7)


def test_importing_it_is_light_and_changes_no_setting():
    code = """
import os, sys
os.environ.clear()
from edgerec import AsyncClient, Client
Client("127.0.0.1:1", "token")
assert not {"numpy", "edgerec.engine", "edgerec.kernels", "asyncio", "aiohttp", "rich"} & sys.modules.keys()
AsyncClient("127.0.0.1:1", "token")
assert not {"numpy", "edgerec.engine", "aiohttp.web"} & sys.modules.keys() and not os.environ
"""
    subprocess.run([sys.executable, "-c", code], check=True)
