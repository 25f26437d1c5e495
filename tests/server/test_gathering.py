import asyncio

import pytest

from edgerec.server.gathering import MOST_GATHERED, Gathering


async def test_each_gets_its_own_result_or_error_and_a_cancelled_one_is_not_run():
    ran = []
    gathering = Gathering(lambda number: ran.append(number) or 6 // number)
    first, failing, cancelled, last = map(gathering.submit, (1, 0, 2, 3))
    cancelled.cancel()
    assert (await first, await last, ran) == (6, 2, [1, 0, 3])
    with pytest.raises(ZeroDivisionError):
        await failing


async def test_a_steady_stream_cannot_keep_the_first_waiting():
    gathering = Gathering(str)
    first, rounds = gathering.submit(0), 0
    while not first.done():
        last = gathering.submit(rounds := rounds + 1)
        await asyncio.sleep(0)
    assert 1 < rounds <= MOST_GATHERED
    assert await last == str(rounds)
