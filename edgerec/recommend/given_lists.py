"""Puts an editor's selection in order for a reader.

An editor has chosen these, so unknown, old and read articles are ranked too, and no others are brought in.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from edgerec.catalogue.addresses import is_address
from edgerec.domain.requests import Answer, LeftOut
from edgerec.kernels.eligibility import Exclusion
from edgerec.kernels.given import Given, GivenList
from edgerec.kernels.picks import Pick
from edgerec.kernels.slate import Slate, fingerprints
from edgerec.recommend.boosts import UNRANKED
from edgerec.recommend.lookup import Lookup
from edgerec.recommend.strategies import Strategy

_REASONS: dict[int, Any] = {each.value: each.name.lower() for each in Exclusion}


def rank_given(lookup: Lookup, strategy: Strategy, arm: str | None, names: Sequence[str]) -> Answer:
    catalogue = lookup.sources.catalogue
    listed = GivenList(catalogue.columns, lookup.eligibility, lookup.rules.index)
    resolve = partial(_resolve, lookup) if lookup.rules.blocks else catalogue.resolve
    lookup.given = listed.add(list(dict.fromkeys(names)), catalogue.numbers, resolve)
    listed.rank(strategy.rank(lookup) if lookup.given else ())
    if lookup.rules.has_factors:
        listed.entries = _boosted(lookup, listed.entries)
    if lookup.rules.pins:
        listed.entries = _pinned(lookup, listed.entries)

    slate = Slate(catalogue.columns, lookup.eligibility, {}, None)
    listed.write_picks(slate.picks)
    offers = slate.offers(catalogue.descriptions, lookup.sources.in_words)
    if lookup.explanations is not None:
        for each, offer in zip(listed.entries, offers, strict=True):
            offer.signals = lookup.explanations.signals(each.article)
    left_out = tuple([LeftOut(name, _REASONS[reason] if reason else "repeated") for name, reason in listed.left_out])
    return Answer(strategy.name, offers, slate.fillers, arm, fingerprints(listed.write_names(offers)), left_out)


def _resolve(lookup: Lookup, name: str) -> tuple[int, int]:
    """An unknown address takes the key of a block on another spelling of it, as no article links the two."""
    article, key = lookup.sources.catalogue.resolve(name)
    if not article and is_address(name):
        key = next(filter(lookup.rules.index.blocks_unknown, lookup.sources.rules.keys_spelt_like(name)), key)
    return article, key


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
