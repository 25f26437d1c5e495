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


def explore(lookup: Lookup, fits: Callable[[int], bool]) -> Pick | None:
    """The pick for the last slot, or None to leave it. `fits` says whether an article suits the rest of the list."""
    share = lookup.settings.explore
    if (luck := draw_for("explore", lookup.request, lookup.now)) >= share:
        return None
    newest = islice(lookup.newest(lookup.eligibility.fresh_since), NEWEST_CONSIDERED)
    pool = list(islice(filter(fits, lookup.sources.features.position_bias.untried(newest, FAIR_CHANCE)), POOL))
    return Pick(pool[int(luck / share * len(pool))], 0.0, "new, and being tried out", "exploration") if pool else None
