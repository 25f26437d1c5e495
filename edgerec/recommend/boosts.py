"""Puts picks in the order that boosts and burials leave them in. A factor divides an article's rank."""

from collections.abc import Iterator
from heapq import heappop, heappush
from math import inf

from edgerec.kernels.picks import Pick
from edgerec.recommend.lookup import Lookup

# An article with a boost of its own ranks at worst here, so a large factor brings in any.
UNRANKED = 50
MOST_WAITING = 200


def boosted(lookup: Lookup, picks: Iterator[Pick]) -> Iterator[Pick]:
    """Each pick is let go once no later one could pass it, so only as many rules are read as there are slots."""
    rules = lookup.rules
    boosts = lookup.picks(rules.index.top_boosts, "boosted by an editor", "boost")
    boost = next(boosts, None)
    # By place: the rank over the factor. Of two at one place, the one from further down goes first.
    waiting: list[tuple[float, int, Pick]] = []
    ranked: dict[int, Pick] = {}
    # The best place that a pick not yet read could take.
    reach = 0.0
    while reach < inf:
        pick = next(picks, None)
        if pick is None:
            reach = inf
        elif pick.article not in ranked:
            ranked[pick.article] = pick
            rank = len(ranked)
            heappush(waiting, (rank / rules.index.factor(pick.article), -rank, pick))
            reach = (rank + 1) / (rules.greatest_factor if rank < UNRANKED else rules.greatest_label_factor)
        while waiting or boost:
            next_place = waiting[0][0] if waiting else inf
            place = UNRANKED / boost.score if boost else inf
            # It yields to a ranked pick at the same place, except at the first.
            if boost and place < reach and (place < next_place or place == next_place == 1):
                yield ranked.get(boost.article) or Pick(boost.article, 0.0, boost.reason, boost.origin)
                boost = next(boosts, None)
            elif next_place < reach or len(waiting) > MOST_WAITING:
                yield heappop(waiting)[2]
            else:
                break
