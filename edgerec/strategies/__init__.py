"""The registry. A new strategy is one module and one line here; the contract tests pick it up."""

from edgerec.errors import BadInput, quoted
from edgerec.strategies import (
    also_read,
    blend,
    content_similar,
    for_you,
    most_clicked,
    most_impressed,
    most_impressed_by_category,
    newest,
    popular,
    rising,
    trending,
)
from edgerec.strategies.base import Strategy

STRATEGIES = {
    strategy.name: strategy
    for strategy in (
        blend.STRATEGY,
        also_read.STRATEGY,
        popular.STRATEGY,
        rising.STRATEGY,
        trending.STRATEGY,
        content_similar.STRATEGY,
        for_you.STRATEGY,
        most_clicked.STRATEGY,
        most_impressed.STRATEGY,
        most_impressed_by_category.STRATEGY,
        newest.STRATEGY,
    )
}


def find_strategy(name: str) -> Strategy:
    if name not in STRATEGIES:
        raise BadInput("unknown strategy", f"there is no strategy {quoted(name)}: use {', '.join(STRATEGIES)}")
    return STRATEGIES[name]
