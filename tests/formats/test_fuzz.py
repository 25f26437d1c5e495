"""A short, seeded run of the targets that benchmarks/fuzz.py runs at length, and the inputs that have failed there."""

from random import Random

import pytest
from support.fuzz_targets import SEEDS

PIECES = [b"", b"null", b"-1", b"1e308", b'"', b"\\", b",", b"[", b"}", b"\n", b"\xff", b"\\ud800", b"&", b"<", b"0"]


@pytest.mark.parametrize("target", SEEDS, ids=lambda target: target.__name__)
def test_damaged_input_is_taken_or_refused(target):
    rng = Random(0)
    for seed in SEEDS[target]:
        target(seed)
    for _ in range(50):
        data = rng.choice(SEEDS[target])
        at = rng.randrange(len(data))
        target(data[:at] + rng.choice(PIECES) + data[at + rng.choice([0, 1, 5]) :])
