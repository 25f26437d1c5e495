import pytest
from support.faults import Run, machine_clock, play

from edgerec.domain.times import DAY, HOUR, MINUTE


@pytest.mark.parametrize("seed", range(4))
async def test_no_block_lapses_no_erased_id_is_held_and_no_event_is_lost(tmp_path, seed):
    await play(seed, tmp_path, steps=80)


async def test_a_clock_that_steps_ahead_twice_is_believed_when_it_is_put_right(tmp_path):
    with machine_clock() as clock:
        run = Run(0, tmp_path, clock)
        await run._start()
        async with run._stack:
            await run.traffic()
            await run.block()
            for clock.error in (6 * HOUR, 6 * HOUR, 30 * DAY, 0):
                clock.passed += 70 * MINUTE
                await run.api.service.timekeeper.tick()
                await run.traffic()
                await run.check()
