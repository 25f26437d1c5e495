"""Gives new articles a fair chance: in a share of lists, the last slot goes to one that is still untried."""

from collections.abc import Callable
from itertools import islice

from edgerec.engine.chance import draw_for
from edgerec.signals.promotion import ALL_DEVICES
from edgerec.strategies.base import Context

NEWEST_CONSIDERED = 30
POOL = 5
# An article has had its chance once an average one would have got this many clicks in its place.
FAIR_CHANCE = 5.0
REASON = "new, and being tried out"


def explore(context: Context, share: float, fits: Callable[[str], bool]) -> tuple[str | None, float]:
    """The article for the last slot, or None to leave it, and the probability of that outcome.

    `fits` says whether an eligible article suits the rest of the list.
    """
    scores = context.signals.promotion.scores.get(ALL_DEVICES, {})
    untried = (
        article
        for article, born in islice(context.newest(), NEWEST_CONSIDERED)
        if born >= context.fresh_since and (article not in scores or scores[article][1] < FAIR_CHANCE)
    )
    pool = list(islice((id for id in untried if context.is_eligible(id) and fits(id)), POOL))
    if not pool:
        return None, 1.0
    luck = draw_for("explore", context.request, context.now)
    return (pool[int(luck / share * len(pool))], share / len(pool)) if luck < share else (None, 1 - share)
