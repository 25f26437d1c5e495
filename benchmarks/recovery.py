"""Sends a capture to a server at full speed, kills it, and times the restart.

python benchmarks/recovery.py FILE...
"""

import sys
from tempfile import TemporaryDirectory
from time import perf_counter

from common import folder_megabytes, megabytes, read
from support.bulk import PUBLISHER, Server, picture


def main(paths):
    views = list(read(paths))
    with TemporaryDirectory() as folder:
        with Server(folder) as server:
            started = perf_counter()
            server.send(views)
            print(
                f"ingest over HTTP, journal and snapshots on: {len(views) / (perf_counter() - started):,.0f} a second"
            )
            before, vitals = picture(server, views[-1]), server.call("/v1/server")
            print(f"{vitals['snapshots']} snapshots, the longest pause {vitals['snapshot_pause_ms']:.0f} ms")
            print(f"peak memory {megabytes(server.process.pid, 'VmHWM'):.0f} MB")
        with Server(folder) as server:
            print(f"serving again {server.start_seconds:.1f} s after the start, from {folder_megabytes(folder):.0f} MB")
            assert picture(server, views[-1]) == before
            print("the same answers and totals")
            started = perf_counter()
            server.call(f"/v1/readers/{views[0].reader}?publisher={PUBLISHER}&wait=true", method="DELETE")
            print(f"a reader is erased from the disk in {perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
