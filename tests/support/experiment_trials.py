"""Simulated, seeded experiments against known truth."""

from random import Random

from edgerec.domain.events import Click
from edgerec.domain.requests import Request
from edgerec.domain.times import HOUR, MINUTE
from edgerec.engine import Engine
from edgerec.formats.config import parse_config
from edgerec.offline.simulation.driver import Simulation
from edgerec.offline.simulation.world import PUBLISHER, World
from edgerec.offline.targets import LocalTarget
from edgerec.reports.experiments import experiment_rows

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
        self.held.on_served(label, request.reader, False, 1)
        arm = label.split("~")[1]
        if self.rng.random() < ctrs[arm]:
            click = Click(
                publisher="news", article="a", reader=request.reader, requests=self.held.bandit_requests(label)
            )
            self.held.on_click(label, click, was_shown=False)
        return arm

    def result(self):
        return experiment_rows(self.held)[0]

    def winner(self):
        return self.result().winner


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


def bandit_shares(seed, requests=100_000):
    """The better arm's share of the last fifth of the requests, before and after the arms swap."""
    trial, shares = Trial(seed, "bandit"), []
    for ctrs, better in (({"a": 0.010, "b": 0.013}, "b"), ({"a": 0.013, "b": 0.010}, "a")):
        arms = [trial.request(trial.rng.randrange(10**6), ctrs) for _ in range(requests)]
        shares.append(arms[-requests // 5 :].count(better) / (requests // 5))
    return shares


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
    ctr = world.expected_clicks[strategy] / target.engine.publisher(PUBLISHER).contest.ours.lists
    strong = world.publish(end, appeal=3, is_noticed=False)
    await target.send([strong], None)
    target.wanted = strong.article
    await simulation.run(target, end + 6 * HOUR)
    return ctr, ((target.found_at or end + 6 * HOUR) - end) / MINUTE
