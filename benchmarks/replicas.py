"""Two replicas on a three-node cluster, under a capture. A replica is killed, then the stream's leader.

    python benchmarks/replicas.py FILE...

The sender gives each event an id, and after any failure sends the same batch to the other replica.
"""

import sys
from statistics import median

from common import percentile, read
from support.bulk import PUBLISHER
from support.failover import run_failover

if __name__ == "__main__":
    views = list(read(sys.argv[1:]))
    rate, lags, longest = run_failover(views)
    print(f"{len(views):,} views of {PUBLISHER} held once on both replicas, with the same answers")
    print(f"ingest before the kills: {rate:,.0f} a second; the longest wait for a batch: {longest:.1f} s")
    print(f"the other replica's lag: median {median(lags):.1f} ms, p99 {percentile(lags, 0.99):.0f} ms")
