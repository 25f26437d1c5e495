"""What the benchmarks share. Each takes captures as arguments, so it runs on your own traffic too."""

import resource
from pathlib import Path

from edgerec.formats.capture import Capture, ReadOptions

PUBLISHER = "news"


def read(paths):
    return Capture([Path(path) for path in paths], ReadOptions(publisher=PUBLISHER))


def percentile(values, fraction):
    return sorted(values)[min(int(len(values) * fraction), len(values) - 1)]


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
