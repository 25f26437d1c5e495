"""Experiments, the bandit and blend's closed loop, against known truth. All of it is simulated, and seeded.

python benchmarks/experiments.py [a_a] [bandit] [closed_loop]
"""

import asyncio
import sys
from itertools import product
from statistics import fmean, median

from support.experiment_trials import bandit_shares, declares_a_winner, one_loop


def a_a():
    print(f"A/A runs that ever declared a winner: {sum(bool(declares_a_winner(seed)) for seed in range(200))} of 200")
    print(f"an arm 60 % better was found in {sum(declares_a_winner(seed, 1.6) == 'b' for seed in range(20))} of 20")


def bandit():
    before, after = zip(*map(bandit_shares, range(10)), strict=True)
    for when, shares in (("after 100,000 requests", before), ("100,000 after the swap", after)):
        print(f"on the better arm {when}: mean {fmean(shares):.0%}, least {min(shares):.0%} of 10 runs")


def closed_loop():
    """Both strategies get the same articles. With editors who never misjudge, raw clicks are nearly the truth."""
    for misjudgement, strategy in product((0.5, 0), ("blend", "most-clicked")):
        runs = (asyncio.run(one_loop(seed, strategy, misjudgement=misjudgement)) for seed in range(6))
        ctrs, minutes = zip(*runs, strict=True)
        print(
            f"{strategy}, editors misjudging by {misjudgement}: expected CTR {fmean(ctrs):.2%}; "
            f"a strong new article takes a median of {median(minutes):.0f} minutes"
        )


if __name__ == "__main__":
    for name in sys.argv[1:] or ("a_a", "bandit", "closed_loop"):
        globals()[name]()
