import asyncio
from functools import partial

import pytest

from edgerec.server.gathering import MOST_GATHERED, Gathering
from edgerec.server.lanes import Lane


async def test_each_gets_its_own_result_or_error_and_a_cancelled_one_is_not_run():
    ran = []
    gathering = Gathering(Lane())
    first, failing, cancelled, last = (gathering.submit(lambda n=n: ran.append(n) or 6 // n) for n in (1, 0, 2, 3))
    cancelled.cancel()
    assert (await first, await last, ran) == (6, 2, [1, 0, 3])
    with pytest.raises(ZeroDivisionError):
        await failing


async def test_a_steady_stream_cannot_keep_the_first_waiting():
    gathering = Gathering(Lane())
    first, rounds = gathering.submit(str), 0
    while not first.done():
        last = gathering.submit(partial(str, rounds := rounds + 1))
        await asyncio.sleep(0)
    assert 1 < rounds <= MOST_GATHERED
    assert await last == str(rounds)
