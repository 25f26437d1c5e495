"""A dashboard under Textual's pilot, read by what is on its screen."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from edgerec.client import AsyncClient
from edgerec.domain.times import HOUR
from edgerec_tui import app as dashboard
from support.kit import T0
from support.servers import until

SMALL, LARGE = (80, 24), (200, 50)
KEYS = {"read": "r" * 32, "write": "w" * 32, "edit": "e" * 32}


class Watcher:
    def __init__(self, pilot):
        self.app, self.pilot = pilot.app, pilot

    @property
    def lines(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.lines)

    async def press(self, *keys):
        await self.pilot.press(*keys)

    async def settles(self):
        """Waits for a frame that was asked for after the last key."""
        before = self.app.frame
        await until(lambda: self.app.frame is not before)

    async def loses(self, words):
        await until(lambda: words not in self.text)

    async def sees(self, *words):
        """Waits for a line that holds all the words, in this order."""
        for _ in range(500):
            for line in self.lines:
                rest = line
                if all(word in rest and (rest := rest.partition(word)[2] + " ") for word in words):
                    return line
            await asyncio.sleep(0.02)
        pytest.fail(f"no line with {words} in:\n" + self.text)


@asynccontextmanager
async def watching(url, token, size=SMALL, **options):
    async with (
        AsyncClient(url, token) as client,
        dashboard.Monitor(client, editor=client, **options).run_test(size=size) as pilot,
    ):
        yield Watcher(pilot)


def clicks(hour, counts, **fields):
    time = T0 + hour * HOUR
    return [{"type": "click", "article": id, "time": time, **fields} for id, n in counts.items() for _ in range(n)]
