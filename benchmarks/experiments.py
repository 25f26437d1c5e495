"""Experiments and the bandit, against known truth. All of it is simulated, and seeded.

python benchmarks/experiments.py [a_a] [bandit]
"""

import sys
from statistics import fmean

from support.experiment_trials import bandit_shares, declares_a_winner


def a_a():
    print(f"A/A runs that ever declared a winner: {sum(bool(declares_a_winner(seed)) for seed in range(200))} of 200")
    print(f"an arm 60 % better was found in {sum(declares_a_winner(seed, 1.6) == 'b' for seed in range(20))} of 20")


def bandit():
    before, after = zip(*map(bandit_shares, range(10)), strict=True)
    for when, shares in (("after 100,000 requests", before), ("100,000 after the swap", after)):
        print(f"on the better arm {when}: mean {fmean(shares):.0%}, least {min(shares):.0%} of 10 runs")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("a_a", "bandit"):
        globals()[name]()
