import pytest
from support.faults import play


@pytest.mark.parametrize("seed", range(4))
async def test_no_block_lapses_no_erased_id_is_held_and_no_event_is_lost(tmp_path, seed):
    await play(seed, tmp_path, steps=80)
