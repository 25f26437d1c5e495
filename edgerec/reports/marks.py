"""Whether editors' rules block or pin an article, for any row that shows one."""

from typing import NamedTuple

from edgerec.engine.publisher import Publisher


class Marks(NamedTuple):
    blocked: bool
    pinned: bool


def marks_of(publisher: Publisher, article: int, now: int) -> Marks:
    """A pin in any widget counts. A block must hold in all, or the mark would pass for a takedown that is none."""
    id, in_force = publisher.catalogue.ids[article], publisher.rules.all_in_force(now)
    pins = (entry.rule.article for rules in in_force for slot in rules.pins.values() for entry in slot)
    return Marks(
        blocked=bool(publisher.rules.in_force(None, now).index.blocking_key(article)),
        pinned=id in publisher.rules.pinned and id in pins,
    )
