"""Puts an editor's selection in order for a reader.

An editor has chosen these, so unknown, old and read articles are ranked too, and no others are brought in.
"""

from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from edgerec.domain.requests import Answer, LeftOut
from edgerec.kernels.eligibility import Exclusion
from edgerec.kernels.keymap import KeyMap
from edgerec.kernels.picks import Pick
from edgerec.kernels.slate import Slate, fingerprints
from edgerec.recommend.boosts import UNRANKED
from edgerec.recommend.lookup import Lookup
from edgerec.recommend.strategies import Strategy

_REASONS: dict[int, Any] = {each.value: each.name.lower() for each in Exclusion}


class Given(Struct, gc=False):
    name: str
    # An unknown article has the number 0, but a key of its own.
    article: int
    key: int
    pick: Pick | None = None


def rank_given(lookup: Lookup, strategy: Strategy, arm: str | None, names: Sequence[str]) -> Answer:
    catalogue = lookup.sources.catalogue
    listed, left_out = _resolved(lookup, names)
    listed = _ranked(lookup, strategy, listed)
    if lookup.rules.has_factors:
        listed = _boosted(lookup, listed)
    if lookup.rules.pins:
        listed = _pinned(lookup, listed)

    slate = Slate(catalogue.columns, lookup.eligibility, {}, None)
    slate.picks.extend(
        [each.pick or Pick(each.article, 0.0, "filler: in the given order", "filler") for each in listed]
    )
    offers = slate.offers(catalogue.descriptions, lookup.sources.in_words)
    for each, offer in zip(listed, offers, strict=True):
        if not each.article:
            offer.id = each.name
        elif each.name != offer.id:
            offer.given = each.name
        if lookup.explanations is not None:
            offer.signals = lookup.explanations.get(each.article, {})
    marks = fingerprints([each.key for each in listed])
    return Answer(strategy.name, offers, slate.fillers, arm, marks, tuple(left_out))


def _resolved(lookup: Lookup, names: Sequence[str]) -> tuple[list[Given], list[LeftOut]]:
    catalogue, by_key, left_out = lookup.sources.catalogue, dict[int, Given](), list[LeftOut]()
    keys, withholding = catalogue.columns.keys, lookup.eligibility.withholding
    for name in dict.fromkeys(names):
        article, key = catalogue.resolve(name)
        reason = withholding(article) if article else lookup.rules.index.blocks_unknown(key) * Exclusion.BLOCKED
        key = key or keys[article]
        if reason or key in by_key:
            left_out.append(LeftOut(name, _REASONS[reason] if reason else "repeated"))
        else:
            by_key[key] = Given(name, article, key)
    return list(by_key.values()), left_out


def _ranked(lookup: Lookup, strategy: Strategy, listed: list[Given]) -> list[Given]:
    """What the strategy has no evidence for comes last, in the given order."""
    known = {each.article: each for each in listed if each.article}
    unknown = [each for each in reversed(listed) if not each.article]
    lookup.given, lookup.eligibility.given = [each.article for each in listed], (mask := KeyMap())
    for article in known:
        mask.put(article, 1)
    ranked = []
    for pick in strategy.rank(lookup) if listed else ():
        if each := known.pop(pick.article, None) if pick.article else unknown.pop():
            each.pick = pick
            ranked.append(each)
            if len(ranked) == len(listed):
                return ranked
    return ranked + [each for each in listed if not each.pick]


def _boosted(lookup: Lookup, listed: list[Given]) -> list[Given]:
    """As in boosts.py, but with every rank known."""
    index, places = lookup.rules.index, {}
    for rank, each in enumerate(listed, start=1):
        own = index.own_factor(each.key)
        factor = own or (index.factor(each.article) if each.article else 1)
        places[each.key] = (min(rank, UNRANKED) if own > 1 else rank) / factor, -rank
    return sorted(listed, key=lambda each: places[each.key])


def _pinned(lookup: Lookup, listed: list[Given]) -> list[Given]:
    others, pins = {each.key: each for each in listed}, dict[int, Given]()
    for slot, entries in lookup.rules.pins.items():
        if key := next(filter(others.__contains__, (entry.key for entry in entries)), 0):
            pin = pins[slot] = others.pop(key)
            pin.pick = Pick(pin.article, 0.0, "pinned by an editor", "pin")
    listed = list(others.values())
    for slot, pin in pins.items():
        listed.insert(slot - 1, pin)
    return listed
