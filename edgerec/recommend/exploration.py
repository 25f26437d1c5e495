"""Gives new articles a fair chance: in a share of lists, the last slot goes to one that is still untried."""

from collections.abc import Callable
from itertools import islice

from edgerec.experiments.chance import draw_for
from edgerec.kernels.picks import Pick
from edgerec.recommend.lookup import Lookup

NEWEST_CONSIDERED = 30
POOL = 5
# An article has had its chance once an average one would have got this many clicks in its place.
FAIR_CHANCE = 5.0


def explore(lookup: Lookup, fits: Callable[[int], bool]) -> tuple[Pick | None, float]:
    """The pick for the last slot, or None to leave it, and the probability of that outcome.

    `fits` says whether an eligible article suits the rest of the list.
    """
    expected_clicks, share = lookup.sources.features.position_bias.expected_clicks, lookup.settings.explore
    newest = islice(lookup.newest(lookup.eligibility.fresh_since), NEWEST_CONSIDERED)
    luck = draw_for("explore", lookup.request, lookup.now)
    untried = (each for each in newest if expected_clicks(each) < FAIR_CHANCE and fits(each))
    # To leave the slot, it is enough to know whether there was a choice.
    pool = list(islice(untried, POOL if luck < share else 1))
    if not pool:
        return None, 1.0
    if luck >= share:
        return None, 1 - share
    article = pool[int(luck / share * len(pool))]
    return Pick(article, 0.0, "new, and being tried out", "exploration"), share / len(pool)
