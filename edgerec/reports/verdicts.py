"""An experiment's result in a sentence or two, for an editor."""

from collections.abc import Mapping

from edgerec.experiments.statistics import Comparison, Lift

SPLIT_IS_OFF = "the split is off: readers are not spread as the shares say, so do not trust this"
IS_CROWDED = "most of an arm's clicks are from a few addresses: behind a CDN, set server.client_ip_header"
_WARNINGS = {
    SPLIT_IS_OFF: "readers are not divided among the variants as planned",
    IS_CROWDED: "most of one variant's clicks come from a few network addresses, which may not be real readers",
}


def of_warning(warning: str) -> str:
    return f"Do not trust these figures: {_WARNINGS[warning]}. Ask whoever runs the server to look into it."


def of_bandit(shares: Mapping[str, float]) -> str:
    """One that has ended has no shares."""
    if not shares:
        return "Ended. It moved readers to whichever variant got more clicks, so it names no winner."
    favourite, share = max(shares.items(), key=lambda entry: entry[1])
    is_even = share - min(shares.values()) < 0.01
    now = "They are divided evenly now." if is_even else f"{favourite} gets the most now, {_percent(share)}."
    return f"Readers are moved to whichever variant gets more clicks, so no winner is named. {now}"


def of_split(ctrs: Comparison, winner: str | None, has_ended: bool) -> str:
    ranked, first = ctrs.ranked(), next(iter(ctrs.arms))
    undecided = "Ended undecided" if has_ended else "Not decided yet"
    too_few = f"{undecided}: too few readers and clicks to compare."
    if len(ranked) < 2:
        return too_few
    leader, second = ranked[:2]
    other = second if leader == first else first
    if not (lift := ctrs.lift(leader, other)):
        return too_few
    lead = f"{leader} gets {_percent(lift.value)} more clicks than {other}"
    if winner:
        return f"{lead}{_range(lift)}. {'Decided, and ended' if has_ended else 'Decided'}."
    if ctrs.beats(leader, other):
        rival = next(arm for arm in ctrs.arms if arm != leader and not ctrs.beats(leader, arm))
        return f"{undecided}: {lead}{_range(lift)}, but is not surely ahead of {rival}."
    if not lift.interval:
        return too_few
    return f"{undecided}: {lead}, but that may be chance{_range(lift)}."


def _range(lift: Lift) -> str:
    if not lift.interval:
        return ""
    low, high = lift.interval
    if low > 0:
        return f" (between {_percent(low)} and {_percent(high)})"
    return f" (between {_percent(-low)} fewer and {_percent(high)} more)"


def _percent(fraction: float) -> str:
    # A bound just above zero must not read as 0.
    return f"{fraction * 100:.1g} %" if fraction < 0.01 else f"{fraction * 100:,.0f} %"
