"""A seeded mix of traffic and mishaps on a real server, checked after each step against a naive model."""

import fcntl
import gzip
import random
import shutil
import time
from contextlib import AsyncExitStack, contextmanager
from itertools import count
from unittest import mock

from edgerec.domain import clock
from edgerec.domain.times import DAY, HOUR, MINUTE
from support.servers import serving

ARTICLES = [f"a{number}" for number in range(12)]
CONFIGS = (
    {},
    {"defaults": {"timezone": "Asia/Kolkata", "half_life": "20m", "history_length": 150}},
    {"storage": {"segment_bytes": 2000, "snapshot_events": 30}},
    {"experiments": {"test": {"arms": {"a": {}, "b": {"strategy": "popular"}}}}},
)


class Clock:
    """The machine's. `passed` is time that has really gone by, and `error` how wrong it is."""

    passed = error = 0

    def time_ns(self):
        return time.time_ns() + (self.passed + self.error) * 10**6


@contextmanager
def machine_clock():
    with mock.patch.object(clock, "time_ns", (own := Clock()).time_ns):
        yield own


def bytes_in(folder):
    """All that its files hold, once no checkpoint is changing them."""
    with (folder / "chores-lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        files = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".draft"]
        return b"".join(
            gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in files
        )


class Run:
    def __init__(self, seed, folder, clock):
        self.rng, self.clock, self.steps = random.Random(seed), clock, []
        self._folders, self._numbers = (folder / str(number) for number in count()), count()
        self.folder, self._stack = next(self._folders), AsyncExitStack()
        # The model: views by event id, sets of ids that are one reader, erased ids, and blocks' ends.
        self.views, self.readers, self.erased, self.blocks = {}, [], set(), {}
        self.batches, self._stepped_at = [], 0

    async def play(self, steps):
        kinds = {self.traffic: 10, self.repeat: 3, self.block: 1, self.merge: 2, self.erase: 2}
        kinds |= {self.step_clock: 2, self.wait: 1, self.restart: 1, self.crash: 1}
        try:
            await self._start()
            await self.traffic()
            for step in self.rng.choices(list(kinds), list(kinds.values()), k=steps):
                self.steps.append((step.__name__, self.clock.error // HOUR))
                await step()
                await self.check()
        except AssertionError as error:
            raise AssertionError(f"{error}, after {self.steps[-12:]}") from error
        finally:
            await self._stack.aclose()

    async def check(self):
        assert (await self.api.get("/v1/stats"))["views"] == len(self.views)
        state = self.api.service.engine.dump()
        assert not [id for id in self.erased if id.encode() in state]
        if self.clock.error:
            return
        blocked = {article for article, end in self.blocks.items() if end > clock.wall_time() + MINUTE}
        in_force = {rule["article"] for rule in (await self.api.get("/v1/rules"))["rules"] if rule["in_force"]}
        assert blocked <= in_force - {*await self.api.ask(limit=20)}
        ids = self.rng.choice(self.readers or [set()])
        if read := {article for reader, article in self.views.values() if reader in ids}:
            assert {view["id"] for view in (await self.api.get(f"/v1/readers/{min(ids)}"))["views"]} == read

    async def traffic(self):
        rng, reader = self.rng, self._reader()
        about = {"reader": reader, "request_id": (await self.api.get("/v1/recommend", reader=reader))["request_id"]}
        batch = [{"type": "shown", "articles": ARTICLES[:4], **about}, {"type": "interest", "tag": "golf", **about}]
        batch += [
            {"type": rng.choice(["view", "view", "click"]), "article": id, **about} for id in rng.sample(ARTICLES, 5)
        ]
        for event in batch:
            event["event_id"] = f"{reader}/{next(self._numbers)}"
            if not self.clock.error and rng.random() < 0.5:
                event["time"] = clock.wall_time() - rng.choice([0, MINUTE, 5 * HOUR])
        self.batches.append(batch)
        await self._send(batch)

    async def repeat(self):
        await self._send(self.rng.choice(self.batches))

    async def block(self):
        if not self.clock.error:
            article, end = self.rng.choice(ARTICLES), clock.wall_time() + 7 * DAY
            rule = {"kind": "block", "article": article, "end": end}
            assert (await self.api.call("POST", "/v1/rules?publisher=news", json=rule))[0] == 200
            self.blocks[article] = end

    async def merge(self):
        kept, alias = self._reader(), self._reader()
        await self.api.send({"type": "merge", "reader": kept, "alias": alias})
        both = [ids for ids in self.readers if {kept, alias} & ids]
        self.readers = [*(ids for ids in self.readers if ids not in both), set().union(*both)]

    async def erase(self):
        reader = self._reader()
        (ids,) = [ids for ids in self.readers if reader in ids]
        status, reply = await self.api.call("DELETE", f"/v1/readers/{reader}?publisher=news&wait=true")
        assert (status, reply["off_disk"]) == (200, True)
        self.readers.remove(ids)
        self.erased |= ids
        on_disk = bytes_in(self.folder)
        assert not [id for id in self.erased if id.encode() in on_disk]
        assert len(list(self.folder.glob("snapshots/*.snapshot"))) == 2

    async def step_clock(self):
        self._stepped_at = self.clock.passed
        self.clock.error = 0 if self.clock.error else self.rng.choice([30 * DAY, 6 * HOUR, -6 * HOUR, -400 * DAY])

    async def wait(self):
        # A wrong clock is believed after a day.
        may_wait = not self.clock.error or self.clock.passed < self._stepped_at + 12 * HOUR
        if may_wait and self.clock.passed < 5 * DAY:
            self.clock.passed += self.rng.choice([20 * MINUTE, 70 * MINUTE, 5 * HOUR])

    async def restart(self):
        await self._stack.aclose()
        if self.rng.random() < 0.5:
            damaged = self.rng.choice(sorted(self.folder.glob("snapshots/*.snapshot")))
            damaged.write_bytes(damaged.read_bytes()[:-1] + b"?")
        await self._start()

    async def crash(self):
        with (self.folder / "chores-lock").open() as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            copy = shutil.copytree(self.folder, next(self._folders))
        await self._stack.aclose()
        shutil.rmtree(self.folder)
        self.folder = copy
        await self._start()

    async def _start(self):
        self.api = await self._stack.enter_async_context(serving(self.folder, **self.rng.choice(CONFIGS)))

    def _reader(self):
        if len(self.readers) < 4 or self.rng.random() < 0.3:
            self.readers.append({f"reader-{next(self._numbers):06}"})
        return self.rng.choice(sorted(self.rng.choice(self.readers)))

    async def _send(self, batch):
        refused = {each["index"] for each in (await self.api.post(*batch))[1]["rejected"]}
        assert self.clock.error or not refused
        for index, event in enumerate(batch):
            if event["type"] == "view" and index not in refused:
                self.views[event["event_id"]] = event["reader"], event["article"]


async def play(seed, folder, steps):
    with machine_clock() as own:
        await Run(seed, folder, own).play(steps)
