"""Strategies in a closed loop: readers click on what they are served. All of it is simulated, and seeded.

python benchmarks/closed_loop.py [--world NAME]... [--strategy NAME]... [--seeds tuning|confirming] [--newcomer]

A seed gives every strategy the same articles, so differences are paired by seed. Tune on the tuning seeds only.
"""

import argparse
import asyncio
from dataclasses import dataclass, field
from math import sqrt
from statistics import fmean, median, stdev

from support.experiment_trials import START, one_loop

from edgerec.cli.demo_run import VISITS_AN_HOUR
from edgerec.domain.times import DAY, HOUR
from edgerec.engine import Engine
from edgerec.formats.config import parse_config
from edgerec.offline.simulation.driver import Simulation
from edgerec.offline.simulation.world import OUR_TEAM, PUBLISHER, World
from edgerec.offline.targets import LocalTarget
from edgerec.recommend import STRATEGIES

SEEDS = {"tuning": range(6), "confirming": range(1000, 1012)}
# Student's t for a 95 % interval, by the number of seeds.
T = {6: 2.571, 12: 2.201}
USUAL_STRATEGIES = ("blend", "most-clicked", "popular", "trending")


@dataclass
class Setting:
    about: str
    start: int = START
    hours: float = 30
    visits_an_hour: int = 600
    options: dict = field(default_factory=dict)
    config: dict = field(default_factory=dict)
    # These take turns in one run. Otherwise each strategy has a run of its own.
    mix: tuple = ()


DEMO_STRATEGIES = ("blend", "blend", "most-clicked", "popular", "also-read")
# As `edgerec demo` has it when its screen opens.
DEMO = {
    "start": START // DAY * DAY + 12 * HOUR,
    "hours": 24.5,
    "visits_an_hour": VISITS_AN_HOUR,
    "config": {"defaults": {"team": OUR_TEAM}},
}
WORLDS = {
    "demo": Setting("the demo's world, with a run for each strategy", **DEMO),
    "misjudging": Setting("editors misjudge articles as widely as their appeal varies"),
    "exact": Setting("editors never misjudge, so raw clicks are nearly the truth", options={"misjudgement": 0}),
    "tiring": Setting("as misjudging, and a skip in the top slot halves a teaser's chance", options={"fatigue": 0.5}),
    "demo-mix": Setting("the demo's world, with its strategies taking turns in one run", **DEMO, mix=DEMO_STRATEGIES),
}


def run(setting, seed, strategies):
    """By strategy: its expected and its sampled CTR."""
    world = World(seed, setting.start, setting.visits_an_hour, strategies, **setting.options)
    engine = Engine(parse_config(setting.config))
    asyncio.run(Simulation(world).run(LocalTarget(engine), setting.start + setting.hours * HOUR))
    scores = engine.publisher(PUBLISHER).contest.strategies
    return {name: (world.expected_clicks[name] / s.lists, s.clicks / s.lists) for name, s in scores.items()}


def difference(ours, theirs):
    points = [100 * (a - b) for a, b in zip(ours, theirs, strict=True)]
    mean, margin = fmean(points), T[len(points)] * stdev(points) / sqrt(len(points))
    return f"{mean:+.2f} [{mean - margin:+.2f}, {mean + margin:+.2f}]"


def compare(setting, strategies, seeds):
    ctrs = {name: [] for name in setting.mix or strategies}
    for seed in seeds:
        for turns in [setting.mix] if setting.mix else [(name,) for name in strategies]:
            for name, pair in run(setting, seed, turns).items():
                ctrs[name].append(pair)
    columns = {name: list(zip(*pairs, strict=True)) for name, pairs in ctrs.items()}
    print(f"{'':28}{'expected':>9}{'sampled':>9}{'blend - it, expected':>25}{'blend - it, sampled':>25}")
    for name, both in columns.items():
        leads = map(difference, columns["blend"], both) if name != "blend" and "blend" in columns else ()
        print(f"  {name:26}" + "".join([*(f"{fmean(ctr):9.2%}" for ctr in both), *(f"{lead:>25}" for lead in leads)]))


def newcomer(strategies, seeds):
    print("\nMedian minutes until a strong article that editors overlook is in half of the lists; 360 is never")
    for name in strategies:
        for misjudgement in (0.5, 0):
            minutes = median(asyncio.run(one_loop(seed, name, misjudgement=misjudgement))[1] for seed in seeds)
            print(f"  {name}, editors misjudging by {misjudgement}: {minutes:.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--world", action="append", choices=WORLDS, help="default: all")
    parser.add_argument(
        "--strategy", action="append", choices=[*STRATEGIES, "all"], help=f"default: {', '.join(USUAL_STRATEGIES)}"
    )
    parser.add_argument("--seeds", choices=SEEDS, default="tuning")
    parser.add_argument("--newcomer", action="store_true", help="instead, time the finding of a strong new article")
    options = parser.parse_args()
    named, seeds = options.strategy or USUAL_STRATEGIES, SEEDS[options.seeds]
    strategies = list(STRATEGIES if "all" in named else dict.fromkeys(named))
    print(f"Simulated, on {len(seeds)} {options.seeds} seeds. Differences are in points of CTR, with 95 % intervals.")
    if options.newcomer:
        newcomer(strategies, seeds)
        return
    for name in options.world or WORLDS:
        print(f"\n{name}: {WORLDS[name].about}", flush=True)
        compare(WORLDS[name], strategies, seeds)


if __name__ == "__main__":
    main()
