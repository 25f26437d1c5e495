"""Puts an editor's selection in order for a reader.

An editor has chosen these, so unknown, old and read articles are ranked too, and no others are brought in.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from edgerec.domain.requests import Answer, LeftOut, Offer
from edgerec.kernels.eligibility import Exclusion
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.picks import Pick
from edgerec.kernels.slate import Slate, fingerprints
from edgerec.recommend.boosts import boosted
from edgerec.recommend.lookup import Lookup
from edgerec.recommend.strategies import Strategy

_AS_GIVEN = "filler: in the given order"
_REASONS: dict[int, Any] = {each.value: each.name.lower() for each in Exclusion}


def rank_given(lookup: Lookup, strategy: Strategy, arm: str | None, names: Sequence[str]) -> Answer:
    catalogue, mask = lookup.sources.catalogue, lookup.eligibility
    # The names as they were given: by handle, which is an article's number, or an unknown one's key.
    known, unknown, left_out = dict[int, str](), dict[int, str](), list[LeftOut]()
    for name in dict.fromkeys(names):
        article, key = catalogue.resolve(name)
        reason = mask.withholding(article) if article else lookup.rules.index.blocks_unknown(key) * Exclusion.BLOCKED
        if reason:
            left_out.append(LeftOut(name, _REASONS[reason]))
        else:
            (known if article else unknown).setdefault(article or key, name)
    pins = _pins(lookup, known, unknown) if lookup.rules.pins else {}

    slate = Slate(catalogue.columns, mask, {}, None)
    slate.picks.extend(_in_order(lookup, strategy, list(known), len(unknown)))
    keys = iter(unknown)
    by_handle = {pick.article or next(keys): pick for pick in slate.picks}
    handles = [handle for handle in by_handle if handle not in pins.values()]
    for slot, handle in pins.items():
        handles.insert(slot - 1, handle)
        by_handle[handle] = Pick(by_handle[handle].article, 0.0, "pinned by an editor", "pin")
    slate.picks[:] = map(by_handle.__getitem__, handles)

    offers: list[Offer] = slate.offers(catalogue.descriptions, lookup.sources.in_words)
    for handle, offer in zip(handles, offers, strict=True):
        if handle in unknown:
            offer.id = unknown[handle]
        elif known[handle] != offer.id:
            offer.given = known[handle]
        if lookup.explanations is not None:
            offer.signals = lookup.explanations.get(by_handle[handle].article, {})
    marks = fingerprints([handle if handle in unknown else catalogue.columns.keys[handle] for handle in handles])
    return Answer(strategy.name, offers, slate.fillers, arm, marks, tuple(left_out))


def _in_order(lookup: Lookup, strategy: Strategy, articles: list[int], unknown: int) -> Iterator[Pick]:
    """Each once, and article 0 for each unknown one. What the strategy has no evidence for stays in the given order."""
    lookup.eligibility.given = given = KeyMap()
    for article in articles:
        given.put(article, 1)
    lookup.given = [*articles, *[0] * unknown]
    left = dict.fromkeys(articles)
    picks = chain(strategy.rank(lookup), (Pick(each, 0.0, _AS_GIVEN, "filler") for each in lookup.given))
    for pick in boosted(lookup, picks) if lookup.rules.has_factors else picks:
        if left.pop(pick.article, True) is None:
            yield pick
        elif not pick.article and unknown:
            unknown -= 1
            yield pick
        if not (left or unknown):
            return
    yield from [Pick(0, 0.0, _AS_GIVEN, "filler")] * unknown


def _pins(lookup: Lookup, known: dict[int, str], unknown: dict[int, str]) -> dict[int, int]:
    """By slot, the handle of the given article that is pinned to it."""
    pins: dict[int, int] = {}
    for slot, rules in lookup.rules.pins.items():
        for handle in (max(lookup.sources.catalogue.resolve(rule.article)) for rule in rules):
            if (handle in known or handle in unknown) and handle not in pins.values():
                pins.setdefault(slot, handle)
    return pins
