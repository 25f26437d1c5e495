"""Ingest rate and memory, with learning on.

    python benchmarks/ingest.py FILE...                    the capture, in process
    python benchmarks/ingest.py FILE... --publishers 500   many small sites, in a server

Each small site is the first 1,000 views, or --views, by its own share of the readers.
"""

import argparse
from collections import Counter
from tempfile import TemporaryDirectory
from time import perf_counter
from zlib import crc32

from common import megabytes, peak_megabytes, read
from msgspec.structs import replace
from support.bulk import Server, batches

from edgerec.engine import Engine


def small_sites(views, count, each):
    taken = Counter()
    for view in views:
        site = f"site{crc32(view.reader.encode()) % count}"
        taken[site] += 1
        if taken[site] <= each:
            yield replace(view, publisher=site)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--publishers", type=int)
    parser.add_argument("--views", type=int, default=1000)
    options = parser.parse_args()
    if options.publishers:
        with TemporaryDirectory() as folder, Server(folder) as server:
            server.send(small_sites(read(options.files), options.publishers, options.views))
            held = server.call("/v1/publishers")["publishers"]
            print(f"{len(held)} publishers in a server: {megabytes(server.process.pid, 'VmHWM'):.0f} MB at the peak")
        return
    engine, count, seconds = Engine(), 0, 0
    for batch in batches(read(options.files), 500):
        started = perf_counter()
        for event in batch:
            engine.apply(event)
        seconds += perf_counter() - started
        count += len(batch)
    print(f"{count:,} events: {count / seconds:,.0f} a second")
    print(f"peak memory {peak_megabytes():.0f} MB")


if __name__ == "__main__":
    main()
