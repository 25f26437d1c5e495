"""Thompson sampling with forgetting: each arm's share of traffic is its chance of being the best.

It learns from clicks alone, which are durable, and never from `served` events, which a crash may lose. Each click
carries the arms' counts of requests so far.
"""

import numpy as np
from msgspec import Struct

UPDATE_EVERY = 100
DRAWS = 1000
# Keeps a losing arm in sight, so that its recovery is noticed.
LEAST_SHARE = 0.02
MAX_KINDS = 24
# A kind of reader goes its own way when the overall leader has less than this chance of being its best.
DISSENT = 0.05
EVERYONE = ""


class Bandit(Struct):
    # By kind of reader and arm: fading requests and clicks.
    counts: dict[str, dict[str, list[float]]] = {}
    # By kind of reader and arm. A kind that is not here goes with everyone.
    shares: dict[str, dict[str, float]] = {}
    requests: int = 0
    # By kind of reader and arm: the counts that the last click carried.
    readings: dict[str, dict[str, int]] = {}

    def shares_for(self, kind: str, arms: list[str]) -> list[float]:
        shares = self.shares.get(kind) or self.shares.get(EVERYONE, {})
        return [shares.get(arm, 1 / len(arms)) for arm in arms]

    def on_click(self, kind: str, arm: str, reading: dict[str, int], memory: int) -> None:
        """`memory` is the counts' half-life, in requests."""
        last, self.readings[kind] = self.readings.get(kind, {}), reading
        # A count can step back after a crash, and between replicas.
        new = {each: max(count - last.get(each, 0), 0) for each, count in reading.items()}
        before, self.requests = self.requests, self.requests + sum(new.values())
        for by_arm in self.counts.values():
            for counts in by_arm.values():
                counts[:] = [count * 0.5 ** ((self.requests - before) / memory) for count in counts]
        for group in (EVERYONE, kind) if kind in self.counts or len(self.counts) <= MAX_KINDS else (EVERYONE,):
            for each, requests in new.items():
                counts = self.counts.setdefault(group, {}).setdefault(each, [0.0, 0.0])
                counts[0] += requests
                counts[1] += each == arm
        if self.requests // UPDATE_EVERY > before // UPDATE_EVERY:
            self._update(list(reading))

    def _update(self, arms: list[str]) -> None:
        rng, chances = np.random.default_rng(self.requests), {}
        for kind, by_arm in self.counts.items():
            requests, clicks = np.array([by_arm.get(arm, [0.0, 0.0]) for arm in arms]).T
            # One click's worth of prior at the overall rate.
            rates = rng.gamma(
                clicks + 1, 1 / (requests + (requests.sum() + 1) / (clicks.sum() + 1)), (DRAWS, len(arms))
            )
            chances[kind] = np.bincount(rates.argmax(axis=1), minlength=len(arms)) / DRAWS
        leader, floor = chances[EVERYONE].argmax(), min(LEAST_SHARE, 1 / len(arms))
        dissenters = [kind for kind, chance in chances.items() if chance[leader] < DISSENT or kind in self.shares]
        self.shares = {
            kind: dict(zip(arms, (floor + chances[kind] * (1 - floor * len(arms))).tolist(), strict=True))
            for kind in (EVERYONE, *dissenters)
            if kind == EVERYONE or not np.allclose(chances[kind], chances[EVERYONE], atol=0.1)
        }
