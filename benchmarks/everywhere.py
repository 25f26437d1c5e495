"""Times each feature through the interface that users call, on a small and a large simulated site.

    python benchmarks/everywhere.py [PART...] [--size small|large]

Prints a Markdown table for each part. Linux only.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from timings import commands, lifecycle, routes, watchers
from timings.made_up_site import SIZES, Site

PARTS = {
    "lookups": routes.lookups,
    "client": routes.client,
    "reports": routes.reports,
    "watchers": watchers.watchers,
    "changes": routes.changes,
    "lifecycle": lifecycle.lifecycle,
    "commands": commands.commands,
    "formats": commands.formats,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; all by default")
    parser.add_argument("--size", choices=SIZES)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {', '.join(unknown)}")
    sizes = [options.size] if options.size else list(SIZES)
    tables = {part: defaultdict(list) for name, part in PARTS.items() if name in (options.parts or PARTS)}
    for size in sizes:
        with TemporaryDirectory() as folder, Site(Path(folder), SIZES[size]) as site:
            print(f"The {size} site has {site}.", flush=True)
            for part, rows in tables.items():
                for name, cell in part(site):
                    rows[name].append(cell)
                    print(f"{name}: {cell}", file=sys.stderr)
    for part, rows in tables.items():
        # A part's first line of documentation heads its table.
        heading = part.__doc__.splitlines()[0].rstrip(".")
        print(f"\n| {heading} | {' | '.join(map(str.capitalize, sizes))} |\n|---|{'---|' * len(sizes)}")
        for name, cells in rows.items():
            print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
