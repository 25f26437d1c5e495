"""Rebuilds the engine from a data folder."""

import gzip
import logging
import os
from collections.abc import Iterator

from edgerec.engine import Engine
from edgerec.errors import UserError
from edgerec.events import AnyEvent
from edgerec.store.folder import DataFolder
from edgerec.store.segments import Segment, checked_number, decode_line, list_segments

log = logging.getLogger(__name__)


def apply_logged(engine: Engine, event: AnyEvent) -> None:
    """A fault in handling one event must not stop the server, and then every restart after it."""
    try:
        engine.apply(event)
    except Exception:
        log.exception("could not apply a %s event", type(event).__name__)


def recover(folder: DataFolder, engine: Engine) -> int:
    """Folds the journal into the engine, and returns the number of its last line."""
    position = 0
    segments = list_segments(folder.journal)
    for segment in segments:
        for seq, line in _sound_lines(segment, is_last=segment is segments[-1]):
            if seq != position + 1:
                raise UserError(f"the journal goes from event {position} to {seq} at {segment.path}")
            apply_logged(engine, decode_line(line))
            position = seq
    engine.settle()
    return position


def _sound_lines(segment: Segment, is_last: bool) -> Iterator[tuple[int, bytes]]:
    sound_bytes = 0
    with gzip.open(segment.path) if segment.is_packed else segment.path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            seq = checked_number(line)
            if seq is None:
                if not is_last or line.endswith(b"\n"):
                    raise UserError(f"line {number} of {segment.path} is damaged")
                log.warning("dropped a cut-off line at the end of %s", segment.path)
                os.truncate(segment.path, sound_bytes)
                return
            sound_bytes += len(line)
            yield seq, line
