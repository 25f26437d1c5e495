"""Past capacity the server refuses what it cannot answer soon, lookups first, and nothing otherwise."""

import asyncio
import json
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Timer
from time import monotonic, sleep
from unittest.mock import patch

import pytest
from support import open_loop
from support.bulk import Server
from support.messages import message
from support.servers import serving, until
from yarl import URL

from edgerec.server import load as load_module
from edgerec.server.load import FLOOD, MOST_OF_A_KIND, MOST_UNDER_WAY, Load, Overloaded

VIEW = {"type": "view", "publisher": "news", "article": "a"}
LOOKUP = "/v1/recommend?publisher=news"
ORIGIN = "https://news.example"
KEYS = {name: {"read_key": name * 16, "origins": [ORIGIN], "read_pages": False} for name in ("news", "other")}


class Simulation:
    """A server that answers a request in a millisecond, on a clock of its own."""

    def __init__(self, monkeypatch):
        self.now, self.worked, self.queue, self.waits, self.refused = 1.0, 0.0, [], [], 0
        monkeypatch.setattr(load_module, "perf_counter", lambda: self.now)
        monkeypatch.setattr(load_module, "thread_time", lambda: self.worked)
        self.load, self._sent, self._rooms = Load(), 0.0, {}

    def arrive(self, count):
        self._sent += count
        while self._sent >= 1:
            self._sent -= 1
            try:
                request = object()
                self._rooms[request] = self.load.begin(request, self.load.lane, "lookup", self.now, False)
                self.queue.append((request, self.now))
            except Overloaded:
                self.refused += 1

    def run(self, milliseconds, rate=0.0, clients=0, cost=1, works=True):
        for step in range(milliseconds):
            self.arrive(rate or max(clients - len(self.queue), 0))
            self.now += 0.001
            self.worked += 0.001 * works
            self.load._last_active = self.now
            for _ in range(min(len(self.queue), int((step + 1) / cost) - int(step / cost))):
                request, arrived = self.queue.pop(0)
                self.load.end(request)
                self.waits.append(self.now - arrived)
            if step % 10 == 0:
                self.judge()
                self.load._fade_counts()

    def judge(self):
        was_shedding = self.load.is_shedding
        self.load._judge(self.now)
        if self.load.is_shedding and not was_shedding:
            for request, arrived in list(self.queue):
                if (room := self._rooms[request]) and room.done() and room.exception():
                    self.queue.remove((request, arrived))
                    self.load.end(request)
                    self.refused += 1

    def pause(self, milliseconds, rate):
        self.now += milliseconds / 1000
        self.judge()
        self.arrive(milliseconds * rate)


@pytest.fixture
async def simulation(monkeypatch):
    return Simulation(monkeypatch)


async def test_twice_the_capacity_is_shed_and_the_shedding_ends_with_the_load(simulation):
    simulation.run(5000, rate=40, cost=0.05)
    assert (len(simulation.waits), simulation.load.is_shedding) == (pytest.approx(100_000, rel=0.01), True)
    assert (max(simulation.waits) < 0.05, max(simulation.waits[4000:]) < 0.005) == (True, True)
    simulation.run(100, clients=64, cost=0.05)
    refused = simulation.refused
    simulation.run(600, clients=64, cost=0.05)
    assert (simulation.refused, simulation.load.is_shedding) == (refused, False)


@pytest.mark.parametrize("cost", [0.05, 1, 20])
async def test_clients_that_await_their_replies_are_never_refused(simulation, cost):
    simulation.run(5000, clients=64, cost=cost)
    assert (simulation.refused, simulation.load.is_shedding) == (0, False)


@pytest.mark.parametrize("pause", [30, 200, 2000])
@pytest.mark.parametrize("rate", [2, 10, 19])
async def test_a_single_pause_refuses_nothing(simulation, pause, rate):
    simulation.run(100, rate, cost=0.05)
    simulation.pause(pause, rate)
    simulation.run(3000, rate, cost=0.05)
    assert not simulation.refused


async def test_a_pause_does_not_hide_an_overload_that_follows(simulation):
    simulation.run(100, rate=1, cost=0.05)
    simulation.pause(200, rate=40)
    simulation.run(600, rate=40, cost=0.05)
    assert simulation.load.is_shedding


async def test_neither_a_burst_that_drains_nor_slow_storage_is_an_overload(simulation):
    simulation.run(100, rate=1, cost=0.05)
    simulation.arrive(2000)
    simulation.run(500, rate=1, cost=0.05)
    simulation.run(500, clients=500, cost=0.2, works=False)
    assert not simulation.refused


async def test_requests_past_a_lanes_room_wait_their_turn_and_hold_up_no_other_lane():
    load = Load()
    busy, quiet = load.lanes["busy"], load.lanes["quiet"]
    *begun, gone, first, second = (load.begin(n, busy, "event", 0, False) for n in range(MOST_OF_A_KIND + 3))
    assert not any([*begun, load.begin("a", quiet, "event", 0, False), load.begin("b", busy, "lookup", 0, False)])
    gone.cancel()
    load.end(0)
    assert (first.done(), second.done()) == (True, False)
    for connection in list(load.under_way):
        load.end(connection)
    assert not any([*busy.begun.values(), *busy.waiting.values()])


@pytest.mark.parametrize("sign", ["an old request", "a backlog in the sockets", "a refused event"])
async def test_while_shedding_each_sign_of_delay_refuses_the_busier_lane_alone(simulation, sign):
    load = simulation.load
    busy, quiet = load.lanes["busy"], load.lanes["quiet"]
    load.is_shedding = True
    for number in range(30):
        load.begin(number, busy, "event" if sign == "a refused event" else "lookup", simulation.now, False)
    assert not any(load.refuses(busy, "lookup") for _ in range(FLOOD))
    if sign == "a backlog in the sockets":
        load.backlog, load._drained_at = 200, simulation.now
    else:
        simulation.now += 0.02
    assert load.refuses(busy, "event") == (sign == "a refused event")
    assert (load.refuses(busy, "lookup"), load.refuses(quiet, "lookup")) == (True, False)


async def test_slow_storage_does_not_keep_the_shedding_on_after_a_flood(simulation):
    simulation.run(300, rate=40, cost=0.05)
    assert simulation.load.is_shedding
    simulation.run(1000, clients=40, cost=5, works=False)
    assert not simulation.load.is_shedding


async def test_many_requests_that_wait_for_storage_do_not_keep_the_shedding_on(simulation):
    simulation.run(300, rate=40, cost=0.05)
    simulation.run(1000, clients=200, cost=1, works=False)
    assert not simulation.load.is_shedding


@pytest.mark.parametrize(
    ("clients", "is_pipelined", "goes_on"), [(64, False, False), (300, False, True), (4, True, True)]
)
async def test_a_few_clients_that_retry_at_once_do_not_keep_the_shedding_on(simulation, clients, is_pipelined, goes_on):
    load = simulation.load
    simulation.run(300, rate=40, cost=0.05)
    simulation.run(20, cost=0.05)
    for _ in range(100):
        load.backlog, load._drained_at = 200, simulation.now
        for number in range(300 * load.is_shedding):
            assert load.refuses_early(number % clients, load.lane, "lookup", 0.001 * is_pipelined)
        simulation.run(10)
    assert load.is_shedding == goes_on


async def test_those_that_wait_for_room_are_let_in_while_the_loop_waits_for_storage(simulation):
    simulation.arrive(3 * MOST_OF_A_KIND)
    simulation.run(100, cost=1000, works=False)
    lane = simulation.load.lane
    assert (len(lane.begun["lookup"]), len(lane.waiting["lookup"]), simulation.refused) == (3 * MOST_OF_A_KIND, 0, 0)


async def test_a_backlog_that_never_drains_does_not_refuse_every_lookup(simulation):
    load = simulation.load
    load.is_shedding, load.backlog, load._drained_at = True, 1000, simulation.now
    assert load.refuses(load.lane, "lookup")
    simulation.now += 1
    assert not load.refuses(load.lane, "lookup")


async def test_a_server_that_is_given_little_of_a_core_sheds_too(simulation):
    for _ in range(30):
        simulation.load._lateness += 0.01
        simulation.run(10, rate=10, cost=0.2, works=False)
    assert simulation.load.is_shedding


@contextmanager
def crowded(api, lane="", kind="lookup", count=MOST_UNDER_WAY):
    """As if a flood had filled this lane."""
    load, others = api.service.vitals.load, [object() for _ in range(count)]
    for other in others:
        load.begin(other, load.lanes[lane], kind, float("inf"), False)
    load.is_shedding = True
    load.refuses(load.lanes[lane], kind)
    with patch.object(load_module, "CALM_SECONDS", 999):
        yield
    for other in others:
        load.end(other)


async def test_lookups_are_shed_before_events_and_never_a_rule_an_erasure_or_a_health_check(api):
    async def statuses():
        return [
            (await api.call("GET", LOOKUP))[0],
            (await api.call("POST", "/v1/page", json={"publisher": "news", "boxes": [{}]}))[0],
            (await api.orp("recommendation_request", message()))[0],
            (await api.post(VIEW))[0],
            (await api.call("POST", "/v1/rules?publisher=news", json={"kind": "block", "article": "b"}))[0],
            (await api.call("DELETE", "/v1/readers/ann?publisher=news"))[0],
            *[(await api.call("GET", path))[0] for path in ("/healthz", "/readyz", "/metrics", "/v1/server")],
        ]

    await api.send(VIEW)
    with crowded(api):
        for _ in range(2):
            assert await statuses() == [503] * 3 + [200] * 7
    await until(lambda: not api.service.vitals.load.is_shedding)
    with crowded(api, kind="event", count=MOST_OF_A_KIND):
        assert await statuses() == [503] * 4 + [200] * 6
        assert (await api.post(VIEW))[1] == {"error": "the server is past its capacity; nothing was stored"}
        assert api.headers["Retry-After"] == "1"
        assert "overloaded" in (await api.call("GET", "/healthz", {}))[1]["problems"][0]
        await until(lambda: api.service.vitals.is_short_of_time)
    await until(lambda: not api.service.vitals.is_short_of_time)
    assert await statuses() == [200] * 10
    assert (await api.get("/v1/stats"))["views"] == 4
    assert (await api.get("/v1/server"))["rejected"] == {"overloaded": 11}


async def test_one_keys_flood_is_refused_to_that_key_alone(tmp_path):
    async with serving(tmp_path, publishers=KEYS) as api:
        with crowded(api, "keys news"):
            for name, status in [("news", 503), ("other", 200)] * 2:
                key = {"Authorization": f"Bearer {name * 16}"}
                assert (await api.call("GET", f"/v1/recommend?publisher={name}", key))[0] == status
            assert (await api.call("GET", LOOKUP, {"Authorization": "Bearer wrong"}))[0] == 401


async def test_a_page_can_read_its_refusal(tmp_path):
    async with serving(tmp_path, publishers=KEYS) as api:
        with crowded(api, "pages news"):
            for name, status in [("news", 503), ("other", 200)] * 2:
                path = f"/page/recommend?publisher={name}"
                assert (await api.call("POST", path, {"Origin": ORIGIN}, data=b"{}"))[0] == status
                assert api.headers["Access-Control-Allow-Origin"] == ORIGIN


async def test_lookups_go_on_while_many_pages_wait_for_storage(api, monkeypatch):
    record, stored, held = api.service.log.record, asyncio.Event(), []

    async def slow(*arguments):
        held.append(arguments)
        await stored.wait()
        await record(*arguments)

    await api.send(VIEW)
    monkeypatch.setattr(api.service.log, "record", slow)
    # The clients share this thread, so their work would count as the server's.
    monkeypatch.setattr(load_module, "thread_time", lambda: 0)
    monkeypatch.setattr(load_module, "TIMER_SLACK_SECONDS", 99)
    body = json.dumps({"publisher": "news", "article": "a", "view": True, "boxes": [{}]}).encode()
    request = open_loop.http("POST", "/v1/page", body, api.token)
    pages = asyncio.gather(*(exchange(api, [request]) for _ in range(MOST_OF_A_KIND + 20)))
    await until(lambda: len(held) == MOST_OF_A_KIND + 20)
    assert (await api.call("GET", LOOKUP))[0] == 200
    stored.set()
    assert await pages == [[200]] * len(held)


async def test_a_request_whose_body_comes_late_is_refused_like_a_new_one_and_stores_nothing(api):
    await api.send(VIEW)
    load, request = api.service.vitals.load, open_loop.http("POST", "/v1/events", json.dumps(VIEW).encode(), api.token)
    reader, writer = await asyncio.open_connection("127.0.0.1", URL(api.url).port)
    writer.write(request[:-1])
    await until(lambda: load.lane.body_bytes)
    assert not load.under_way
    with crowded(api, kind="event", count=MOST_OF_A_KIND):
        writer.write(request[-1:])
        assert b" 503 " in await reader.readline()
    writer.close()
    await until(lambda: not (load.under_way or load.lane.body_bytes))
    assert (await api.get("/v1/stats"))["views"] == 1


async def exchange(api, requests, piece=10**9):
    reader, writer = await asyncio.open_connection("127.0.0.1", URL(api.url).port)
    data, statuses, rest = b"".join(requests), [], b""
    for start in range(0, len(data), piece):
        writer.write(data[start : start + piece])
        await asyncio.sleep(0)
    async with asyncio.timeout(20):
        while len(statuses) < len(requests):
            found, rest = open_loop.replies_in(rest + await reader.read(2**16))
            statuses += found
    writer.close()
    return statuses


@pytest.mark.parametrize("piece", [7, 1000, 10**9])
async def test_pipelined_replies_keep_their_order_among_refusals(api, piece):
    def request(method, path, body=b""):
        return open_loop.http(method, path, body, api.token)

    lookup, page = request("GET", LOOKUP), request("POST", "/v1/page", b'{"publisher": "news", "boxes": []}')
    plan = [(lookup, 503)] * 200 + [(request("GET", "/healthz"), 200), (page, 503), (request("GET", "/nothing"), 404)]
    requests, statuses = zip(*plan * 2, strict=True)
    with crowded(api):
        assert await exchange(api, requests, piece) == list(statuses)
        for _ in range(3):
            assert await exchange(api, [open_loop.http("GET", LOOKUP, token=api.token, closes=True)], piece) == [503]


async def test_latency_includes_the_wait_behind_other_requests(api, monkeypatch):
    answer = api.service.answer
    monkeypatch.setattr(api.service, "answer", lambda *arguments: sleep(0.001) or answer(*arguments))
    monkeypatch.setattr(load_module, "LATE_SECONDS", 99)
    await exchange(api, [open_loop.http("GET", LOOKUP, token=api.token)] * 100)
    assert (await api.get("/v1/server"))["p90_ms"] > 80
    metrics = (await api.call("GET", "/metrics"))[1]
    assert float(metrics.split('_seconds_sum{route="GET /v1/recommend"} ')[1].split()[0]) > 4


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path) as started:
        started.send(VIEW | {"article": number % 300, "reader": number // 3} for number in range(1000))
        yield started


@pytest.mark.parametrize(("connections", "pipelines"), [(4, True), (400, False)])
def test_a_real_flood_is_shed_while_rules_are_taken(server, connections, pipelines):
    page = json.dumps({"publisher": "news", "boxes": [{"limit": 7, "explain": True}] * 20}).encode()
    requests = [("page", open_loop.http("POST", "/v1/page", page))]
    with ThreadPoolExecutor(1) as pool:
        flood = pool.submit(open_loop.run, server.port, requests, 10_000, 1.5, connections, pipelines)
        problems = set()
        while not flood.done():
            server.call("/v1/rules?publisher=news", {"kind": "block", "article": "x"})
            problems.update(problem.partition(":")[0] for problem in server.call("/healthz")["problems"])
            sleep(0.05)
    assert (set(flood.result()), "overloaded" in problems) == ({("page", 200), ("page", 503)}, True)
    assert sum(map(len, flood.result().values())) == 15_000
    deadline = monotonic() + 20
    while any("overloaded" in problem for problem in server.call("/healthz")["problems"]):
        assert monotonic() < deadline


def test_a_real_pause_refuses_nothing_and_shows_in_the_figures(server):
    for delay, number in ((0.2, signal.SIGSTOP), (0.9, signal.SIGCONT)):
        Timer(delay, server.process.send_signal, [number]).start()
    results = open_loop.run(server.port, [("lookup", open_loop.http("GET", LOOKUP))], 400, 1.2, 400)
    assert list(results) == [("lookup", 200)]
    assert server.call("/v1/server")["p99_ms"] > 200
