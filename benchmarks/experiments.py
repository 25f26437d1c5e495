"""Experiments, the bandit and blend's closed loop, against known truth. All of it is simulated, and seeded.

python benchmarks/experiments.py [a_a] [bandit] [closed_loop]
"""

import asyncio
import sys
from itertools import product
from random import Random
from statistics import fmean, median

from edgerec.config import parse_config
from edgerec.engine import Engine
from edgerec.engine.experiment_report import experiments
from edgerec.events import Request
from edgerec.offline.simulation.driver import Simulation
from edgerec.offline.simulation.world import PUBLISHER, World
from edgerec.offline.targets import LocalTarget
from edgerec.times import HOUR, MINUTE

START = 1_700_002_800_000


class Trial:
    """Two arms. It drives the experiment's own code, and skips making the lists."""

    def __init__(self, seed, mode):
        config = parse_config({"experiments": {f"test{seed}": {"mode": mode, "arms": {"a": {}, "b": {}}}}})
        self.held = Engine(config).publisher("news").experiments
        self.rng = Random(seed)

    def request(self, reader, ctrs, device=None):
        request = Request(reader=str(reader), device=device)
        label, _ = self.held.assign(request, None, START)
        self.held.on_served(label, request.reader, None, START)
        arm = label.split("~")[1]
        if self.rng.random() < ctrs[arm]:
            self.held.on_click(request.reader, label)
        return arm

    def winner(self):
        return experiments(self.held)["experiments"][0]["winner"]


def declares_a_winner(seed, lift=1.0, readers=4000):
    """Readers differ widely in how much they ask and click. The result is looked at after every 25."""
    trial = Trial(seed, "split")
    for reader in range(readers):
        ctr = trial.rng.betavariate(0.5, 9.5)
        for _ in range(min(int(trial.rng.paretovariate(1.3)), 100)):
            trial.request(reader, {"a": ctr, "b": ctr * lift})
        if reader % 25 == 0 and trial.winner():
            return trial.winner()
    return None


def a_a():
    print(f"A/A runs that ever declared a winner: {sum(bool(declares_a_winner(seed)) for seed in range(200))} of 200")
    print(f"an arm 60 % better was found in {sum(declares_a_winner(seed, 1.6) == 'b' for seed in range(20))} of 20")


def bandit_shares(seed, requests=100_000):
    """The better arm's share of the last fifth of the requests, before and after the arms swap."""
    trial, shares = Trial(seed, "bandit"), []
    for ctrs, better in (({"a": 0.010, "b": 0.013}, "b"), ({"a": 0.013, "b": 0.010}, "a")):
        arms = [trial.request(trial.rng.randrange(10**6), ctrs) for _ in range(requests)]
        shares.append(arms[-requests // 5 :].count(better) / (requests // 5))
    return shares


def bandit():
    before, after = zip(*map(bandit_shares, range(10)), strict=True)
    for when, shares in (("after 100,000 requests", before), ("100,000 after the swap", after)):
        print(f"on the better arm {when}: mean {fmean(shares):.0%}, least {min(shares):.0%} of 10 runs")


class Watching(LocalTarget):
    """Notes when half of our last 50 lists first hold the `wanted` article."""

    wanted, found_at, latest = None, None, ()

    async def ask(self, served):
        answer = await super().ask(served)
        self.latest = (self.wanted in answer.articles, *self.latest[:49])
        if sum(self.latest) >= 25 and not self.found_at:
            self.found_at = served.time
        return answer


async def one_loop(seed, strategy, hours=30, misjudgement=0.5):
    """Our expected CTR, and the minutes until a strong article, published at the end, is in half of our lists."""
    world = World(seed, START, 600, (strategy,), misjudgement)
    simulation, target, end = Simulation(world), Watching(Engine()), START + hours * HOUR
    await simulation.run(target, end)
    ctr = world.our_expected_clicks / target.engine.publisher(PUBLISHER).contest.ours.lists
    strong = world.publish(end, appeal=3, is_noticed=False)
    await target.send([strong], None)
    target.wanted = strong.article
    await simulation.run(target, end + 6 * HOUR)
    return ctr, ((target.found_at or end + 6 * HOUR) - end) / MINUTE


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
