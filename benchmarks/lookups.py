"""Lookup latency of each strategy, in process, all through a capture.

    python benchmarks/lookups.py FILE...

After every 100th event, if it is a view, that reader asks on that page. The strategies take turns, so
each lookup finds the caches as ingest left them.
"""

import sys
from collections import defaultdict
from itertools import cycle
from time import perf_counter_ns

from common import percentile, read, with_clicks
from support.bulk import PUBLISHER

from edgerec.domain.events import View
from edgerec.domain.requests import Request
from edgerec.engine import Engine
from edgerec.recommend import STRATEGIES


def main(paths):
    engine, turns, timings = Engine(), cycle(STRATEGIES), defaultdict(list)
    for number, view in enumerate(with_clicks(read(paths))):
        engine.apply(view)
        if number % 100 == 0 and isinstance(view, View):
            fields = {name: getattr(view, name) for name in ("reader", "article", "device", "region", "referrer")}
            request = Request(strategy=next(turns), **fields)
            started = perf_counter_ns()
            engine.recommend(PUBLISHER, request, view.time)
            timings[request.strategy].append((perf_counter_ns() - started) / 1000)
    print(f"{'strategy':28}{'lookups':>8}{'p50 µs':>9}{'p99 µs':>9}")
    for name, taken in timings.items():
        print(f"{name:28}{len(taken):8}{percentile(taken, 0.5):9.1f}{percentile(taken, 0.99):9.1f}")


if __name__ == "__main__":
    main(sys.argv[1:])
