"""Whether editors' rules block or pin an article, for any row that shows one."""

from typing import NamedTuple

from edgerec.engine.publisher import Publisher


class Marks(NamedTuple):
    blocked: bool
    pinned: bool


def marks_of(publisher: Publisher, article: int, now: int) -> Marks:
    """By the rules in force, for all widgets or for any one. A block may be on the article, its section or a tag."""
    id, in_force = publisher.catalogue.ids[article], publisher.rules.all_in_force(now)
    pins = (entry.rule.article for rules in in_force for slot in rules.pins.values() for entry in slot)
    return Marks(
        blocked=any(rules.index.blocking_key(article) for rules in in_force),
        pinned=id in publisher.rules.pinned and id in pins,
    )
