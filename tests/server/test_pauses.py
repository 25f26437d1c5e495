"""What keeps the event loop's pauses short must neither leak nor starve."""

import asyncio
import gc
import sys
import weakref

import pytest
from yarl import URL

from edgerec.domain import clock
from edgerec.server.garbage import collect_and_freeze, thaw_if_grown


@pytest.mark.parametrize(("wait", "length"), [(0, 0.0002), (0.004, 0.001), (1, 0.005)])
async def test_a_turn_grows_with_the_wait_before_it(monkeypatch, wait, length):
    now = [0.0]
    monkeypatch.setattr(clock, "perf_counter", lambda: now[0])
    turn = clock.Turn()
    asyncio.get_running_loop().call_soon(now.__setitem__, 0, wait)
    await turn.next()
    now[0] += length * 0.9
    assert not turn.is_over()
    now[0] += length * 0.2
    assert turn.is_over()
    assert turn.seconds_worked == pytest.approx(length * 1.1)


async def test_a_body_that_is_cut_off_is_freed_though_it_was_frozen(api):
    _, writer = await asyncio.open_connection("127.0.0.1", URL(api.url).port)
    head = f"POST /v1/events HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {api.token}\r\nContent-Length: 9\r\n\r\n"
    writer.write(head.encode() + b"{")
    await api.get("/v1/stats")
    gc.collect()
    reading = [
        weakref.ref(each) for each in gc.get_objects() if type(each).__name__ == "BaseRequest" and each.method == "POST"
    ]
    collect_and_freeze()
    try:
        writer.close()
        while not api.service.vitals.rejections["bad body"]:
            await asyncio.sleep(0.01)
        await api.get("/v1/stats")
        assert [request() for request in reading] == [None]
    finally:
        gc.unfreeze()


def test_a_frozen_cycle_is_freed_once_the_heap_has_grown():
    def cycle():
        pass

    cycle.itself, alive = cycle, weakref.ref(cycle)
    collect_and_freeze()
    try:
        del cycle
        thaw_if_grown(sys.getallocatedblocks())
        assert alive()
        thaw_if_grown(sys.getallocatedblocks() // 2)
        assert not alive()
    finally:
        gc.unfreeze()
