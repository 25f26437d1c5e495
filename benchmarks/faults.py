"""The fault test's long run: traffic, rules, erasures, merges, clock steps, restarts, crashes and damaged snapshots.

python benchmarks/faults.py [SEEDS] [STEPS]
"""

import asyncio
import logging
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from support.faults import play


def main(seeds=100, steps=200):
    logging.disable(logging.WARNING)
    failures = 0
    for seed in range(seeds):
        with TemporaryDirectory() as folder:
            try:
                asyncio.run(play(seed, Path(folder), steps))
            except AssertionError as error:
                failures += 1
                print(f"seed {seed}: {error}", flush=True)
    print(f"{seeds} runs of {steps} steps: {failures} failed")
    return failures


if __name__ == "__main__":
    sys.exit(bool(main(*map(int, sys.argv[1:]))))
