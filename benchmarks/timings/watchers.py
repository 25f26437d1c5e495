"""What open desks and a dashboard add to lookups under steady load."""

from contextlib import contextmanager, nullcontext
from http.client import HTTPConnection
from itertools import count
from multiprocessing import get_context
from time import monotonic, sleep

import steady_load
from support.bulk import PUBLISHER, TOKEN

from timings.routes import lookup_path, spread, unstamped

SECONDS, LOOKUPS_A_SECOND, EVENTS_A_SECOND = 10, 500, 1000
POLL_SECONDS, SLOW_EVERY = 5, 6
# Five pages of the desk: what each asks for at every poll, and at every sixth.
DESKS = (
    (["audience?period=live&limit=12"], ["trends?limit=1", "widgets?"]),
    (["audience?period=today&limit=12"], ["trends?limit=1", "widgets?"]),
    (["audience?article={id}&period=today&limit=6", "preview?about={id}"], ["articles/{id}?"]),
    (["preview?"], ["widgets?"]),
    (["rules?last=50", "me?"], []),
)


def poll(port, article):
    """As a browser does, a desk sends its requests at once."""
    connections, started = [HTTPConnection("127.0.0.1", port) for _ in range(3)], monotonic()
    for turn in count():
        polls, desk = divmod(turn, len(DESKS))
        usual, slow = DESKS[desk]
        sleep(max(started + turn * POLL_SECONDS / len(DESKS) - monotonic(), 0))
        asked = list(zip(connections, usual + slow * (polls % SLOW_EVERY == 0), strict=False))
        for connection, path in asked:
            target = f"/v1/{path.format(id=article)}&publisher={PUBLISHER}"
            connection.request("GET", target, headers={"Authorization": f"Bearer {TOKEN}"})
        for connection, _ in asked:
            response = connection.getresponse()
            assert (body := response.read()) and response.status == 200, body


@contextmanager
def desks(port, article):
    # In a process of their own, so that they do not hold up the load.
    polling = get_context("fork").Process(target=poll, args=(port, article))
    polling.start()
    try:
        yield
        assert polling.is_alive()
    finally:
        polling.kill()
        polling.join()


def watchers(site):
    """A lookup in the server under steady load, ms: median / p99."""
    port, paths = site.server.port, list(map(lookup_path, site.recent_views(2000)))
    for name, watching in {
        "Unwatched": nullcontext(),
        "With five desks": desks(port, site.views[-1].article),
        "With the dashboard": steady_load.dashboard(port),
    }.items():
        views = unstamped(site, SECONDS * EVENTS_A_SECOND)
        with watching as screen:
            site.readings()
            steady_load.run(port, paths, LOOKUPS_A_SECOND, views, EVENTS_A_SECOND, screen)
            yield name, spread(site.readings()["milliseconds"]["GET /v1/recommend"])
