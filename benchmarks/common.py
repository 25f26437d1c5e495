"""What the benchmarks share. Each takes captures as arguments, so it runs on your own traffic too."""

import re
import resource
from contextlib import suppress
from pathlib import Path

from support.bulk import PUBLISHER

from edgerec.domain.events import Click
from edgerec.formats.capture import Capture, ReadOptions
from edgerec.readers import VISIT_GAP


def read(paths):
    return Capture([Path(path) for path in paths], ReadOptions(publisher=PUBLISHER))


def with_clicks(views):
    """Views alone would leave `most-clicked` nothing to rank, so each that goes on with a visit is a click too."""
    last_view = {}
    for view in views:
        if view.time - last_view.get(view.reader, 0) <= VISIT_GAP:
            yield Click(publisher=PUBLISHER, time=view.time, article=view.article, reader=view.reader)
        last_view[view.reader] = view.time
        yield view


def percentile(values, fraction):
    return sorted(values)[min(int(len(values) * fraction), len(values) - 1)]


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def megabytes(pid, field="VmRSS"):
    """Of another process, on Linux. VmHWM is its peak."""
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1024


def folder_megabytes(folder):
    total = 0
    for path in Path(folder).rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total / 2**20
