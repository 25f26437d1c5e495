"""Relap's rule: the more a reader has read of late, the less each of their votes says."""

from math import log2

from edgerec.signals.reader import Reader, Trail
from edgerec.times import DAY, HOUR

ACTIVITY_SPAN = 12 * HOUR


def vote_weight(reader: Reader, time: int, bot_reads: int) -> float:
    """1 for their only article in 12 hours, a half for the third, and 0 past `bot_reads` in a day."""
    trails: tuple[Trail, ...] = (reader, *reader.actions.values()) if reader.actions else (reader,)
    activity = 1
    for trail in trails:
        if len(trail.articles) > bot_reads and trail.count_since(time - DAY) > bot_reads:
            return 0.0
        if len(trail.articles) > activity:
            activity = max(activity, trail.count_since(time - ACTIVITY_SPAN))
    return 1 / log2(1 + activity)
